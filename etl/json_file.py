"""Editing a JSON file that belongs to someone else."""

import json
import os
import re
from pathlib import Path
from typing import Any

from etl.errors import EtlError
from etl.files import read_text, write_atomic

LEFT_ALONE = "It was left alone: mend it and try again."


class JsonFile:
    """Change `value`, then `save`. A missing or blank file counts as an empty object."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = (read_text(path) if path.exists() else "").strip() or "{}"
        try:
            self.value: dict[str, Any] = json.loads(self._text)
        except (ValueError, RecursionError) as error:
            has_comment = isinstance(error, json.JSONDecodeError) and self._text.startswith(("//", "/*"), error.pos)
            hint = "; JSON allows no comments" if has_comment else ""
            raise EtlError(f"{path} is not valid JSON ({error}{hint}). {LEFT_ALONE}") from error
        if not isinstance(self.value, dict):
            raise EtlError(f"{path} should hold a JSON object. {LEFT_ALONE}")

    def save(self, *, private: bool = False) -> bool:
        """Returns whether there was a change to write. The file keeps its indentation."""
        if self.value == json.loads(self._text):
            return False
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise EtlError(f"{self.path} is read-only. {LEFT_ALONE}")
        indent = re.search(r"^[ \t]+(?=\S)", self._text, re.MULTILINE)
        text = json.dumps(self.value, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        write_atomic(self.path, text.encode(errors="backslashreplace"), private=private)
        return True
