"""What the reader remembers within one file, kept in the store so that reading in pieces equals reading at once."""

from dataclasses import dataclass, field
from typing import Any

REMEMBERED = 500


@dataclass
class State:
    line: int = 0
    is_line_open: bool = False  # the last line was complete, but its newline has not come yet
    session: str | None = None
    version: str | None = None
    cwd: str | None = None
    moment: str | None = None
    seen_at_moment: dict[str, int] = field(default_factory=dict)  # tells equal records with one timestamp apart
    clocks: dict[str, str] = field(default_factory=dict)  # by thread
    chains: dict[str, list[Any]] = field(default_factory=dict)  # by thread; see usage.chain_of
    inline_threads: dict[str, str] = field(default_factory=dict)  # of sidechain records without an agent id
    open_calls: dict[str, str] = field(default_factory=dict)  # the kind of each call that awaits its result
    background: dict[str, str] = field(default_factory=dict)  # the call behind each background task
    queue: list[str | None] = field(default_factory=list)  # what was typed while the agent worked, redacted
    events: dict[str, int] = field(default_factory=dict)  # the last value of each kind that is written repeatedly
    unechoed: dict[str, bool] = field(default_factory=dict)  # hashes of the prompts that an SDK stream may repeat
    side_model: str | None = None
    unknown: dict[str, int] = field(default_factory=dict)  # by "version type"


def remember(memory: dict[str, Any], key: str, value: Any) -> None:
    memory[key] = value
    if len(memory) > REMEMBERED:
        del memory[next(iter(memory))]
