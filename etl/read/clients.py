"""The clients that have a reader: the packages in this folder. docs/readers.md says what each provides."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etl.read.sink import Sink

CLIENTS: list[ModuleType] = [
    import_module(f"etl.read.{file.parent.name}") for file in sorted(Path(__file__).parent.glob("*/reader.py"))
]
SPEAKER = re.compile(r"(user|human|assistant|model)\b")


@cache
def readers() -> dict[str, type["Sink"]]:
    """By harness. A run with nothing to read does not import them."""
    return {client.HARNESS: import_module(f"{client.__name__}.reader").Reader for client in CLIENTS}


def is_conversation(value: Any, depth: int = 3) -> bool:
    """Whether JSON of any client holds a turn: an object with a speaker, and something said."""
    if type(value) is dict:
        turn = value | value["info"] if type(value.get("info")) is dict else value
        speakers = (turn.get(name) for name in ("role", "type", "sender"))
        has_speaker = any(type(speaker) is str and SPEAKER.match(speaker) for speaker in speakers)
        if has_speaker and not turn.keys().isdisjoint(("content", "parts", "text", "message")):
            return True
        value = list(value.values())
    return type(value) is list and depth > 0 and any(is_conversation(item, depth - 1) for item in value)
