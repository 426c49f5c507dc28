"""What is remembered of a Claude Code transcript while it is read."""

import os
from dataclasses import dataclass, field
from typing import Any

from etl.read.rows import Row, Rows
from etl.read.sink import Sink
from etl.read.sources import stored_name
from etl.read.state import State
from etl.read.values import clean_json, text_of

FLAGS = frozenset(
    ("isMeta", "isCompactSummary", "isApiErrorMessage", "origin", "promptSource", "permissionMode", "sessionKind")
)


@dataclass
class ClaudeState(State):
    chains: dict[str, list[Any]] = field(default_factory=dict)  # by thread; see usage.chain_of
    inline_threads: dict[str, str] = field(default_factory=dict)  # of sidechain records without an agent id
    open_calls: dict[str, str] = field(default_factory=dict)  # the kind of each call that awaits its result
    background: dict[str, str] = field(default_factory=dict)  # the call behind each background task
    queue: list[str | None] = field(default_factory=list)  # what was typed while the agent worked, redacted
    unechoed: dict[str, bool] = field(default_factory=dict)  # hashes of the prompts that an SDK stream may repeat
    side_model: str | None = None


class ClaudeSink(Sink):
    state: ClaudeState

    def __init__(self, rows: Rows, saved: dict[str, Any], source: tuple[int, int], path: str) -> None:
        super().__init__(rows, saved, source, path)
        self.name = os.path.basename(stored_name(path)).partition(".")[0]
        self.record: dict[str, Any] = {}
        self.is_streamed = False
        self.last_usage: Row = ()
        self.last_uuid = ""

    @staticmethod
    def restored(saved: dict[str, Any]) -> ClaudeState:
        return ClaudeState(**saved)

    def enter_record(self, record: dict[str, Any], envelope: dict[str, Any], thread: str) -> None:
        """`envelope` is the record itself, or the progress record that it is nested in."""
        self.record, is_copy = record, self.is_streamed or record is not envelope
        where = (envelope.get("cwd"), envelope.get("gitBranch"), envelope.get("entrypoint"))
        self.enter(thread, text_of(record.get("uuid")), *where, is_nested=is_copy)

    def flags(self) -> str | None:
        names = FLAGS & self.record.keys()
        return clean_json({name: self.record[name] for name in sorted(names)}) if names else None
