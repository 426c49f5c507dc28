"""The folder of a chat's project. Its records hold only a hash of the path."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from etl.read.values import json_of, object_of

PATH = re.compile(r"""(?:\b[A-Za-z]:\\|(?<![\w/])/)[^\s"'`:;,<>|]{1,500}""")


def project_folder(file: str, project_hash: str, record: Any) -> str | None:
    """The folder in the chats' .project_root file.

    Without one, a path with the project's hash is looked for in the client's projects.json and in the record.
    """
    chats = next((folder for folder in Path(file).parents[:2] if folder.name == "chats"), None)
    listed: Iterable[str] = ()
    if chats:
        with suppress(OSError):
            return (chats.parent / ".project_root").read_text("utf-8", "replace").strip() or None
        with suppress(OSError):
            projects = json_of((chats.parent.parent.parent / "projects.json").read_bytes())
            listed = object_of(object_of(projects).get("projects"))
    for path in dict.fromkeys((*listed, *_paths(record))):
        for end in re.finditer(r"[/\\]|\.?$", path):
            if sha256(path[: end.start()].encode()).hexdigest() == project_hash:
                return path[: end.start()]
    return None


def _paths(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if type(value := waiting.pop()) is str:
            yield from PATH.findall(value, 0, 2000)
        elif type(value) in (dict, list):
            waiting += value.values() if type(value) is dict else value
