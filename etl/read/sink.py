"""Turning what was found in a record into rows: where it stands in its file, its identity, and its stored text."""

from functools import lru_cache
from typing import Any

from etl.projects import plain_path
from etl.read.rows import Row, Rows
from etl.read.state import State, remember
from etl.read.values import clean, clean_json, digest, hex_of, shortened, text_of

MAIN = "main"
TEXT_CAPS = {"injected": (600, 0), "output": (1000, 1000), "notification": (1000, 0), "thinking": (8000, 4000)}
TEXT_CAP = (50_000, 50_000)
FLAGS = frozenset(
    ("isMeta", "isCompactSummary", "isApiErrorMessage", "origin", "promptSource", "permissionMode", "sessionKind")
)


@lru_cache(maxsize=4096)
def label(text: str) -> str:
    """An envelope's text, which few records change."""
    return clean(plain_path(text[:1000]))


class Sink:
    """Holds the record that is being read. Call `enter`, then emit what is in it."""

    def __init__(self, rows: Rows, state: State, source_id: int, generation: int) -> None:
        self.rows, self.state, self.source = rows, state, (source_id, generation)
        self.session = ""
        self.thread = self.thread_key = MAIN
        self.ts: str | None = None
        self.is_streamed = False
        self.is_nested = False  # or streamed: either way a copy, which gives way to the transcript's own record
        self.record: dict[str, Any] = {}
        self.place: Row = ()
        self.last_usage: Row = ()
        self.last_uuid = ""
        self.block = self.pieces = 0

    def enter(self, record: dict[str, Any], envelope: dict[str, Any], thread: str) -> None:
        """`envelope` is the record itself, or the progress record that it is nested in."""
        state, ts = self.state, self.ts
        self.record, self.thread, self.is_nested = record, thread, self.is_streamed or record is not envelope
        self.block = self.pieces = 0
        self.thread_key = key = f"{self.session} {thread}"
        clock = state.clocks.get(key)
        if ts and (clock is None or ts > clock):
            if clock is None:
                remember(state.clocks, key, ts)
            state.clocks[key] = clock = ts
        if ts != state.moment:
            state.moment, state.seen_at_moment = ts, {}
        cwd, branch, entrypoint = envelope.get("cwd"), envelope.get("gitBranch"), envelope.get("entrypoint")
        if type(cwd) is str and cwd:
            state.cwd = label(cwd)
        branch = label(branch) if type(branch) is str and branch else None
        source_id, generation = self.source
        self.place = (
            source_id, generation, state.line, self.session, thread, self.is_nested, ts, clock,
            state.cwd, branch, state.version, text_of(entrypoint),
        )  # fmt: skip

    def likeness(self, *content: Any) -> int:
        """A hash of content and time, counting up for equal content at the same time."""
        value = digest(self.session, self.thread, self.ts, *content)
        seen, key = self.state.seen_at_moment, str(value)
        repeats = seen.get(key, 0)
        remember(seen, key, repeats + 1)
        return digest(value, repeats) if repeats else value

    def next_block(self) -> int:
        self.block += 1
        return self.block - 1

    def message(
        self, author: str, kind: str, text: str, action_id: str | None = None, question: str | None = None
    ) -> None:
        text = clean(shortened(text, *TEXT_CAPS.get(kind, TEXT_CAP)))
        likeness = self.likeness(kind, text, action_id)
        uuid = text_of(self.record.get("uuid"))
        message_id = hex_of(likeness) if not uuid else f"{uuid}:{self.pieces}" if self.pieces else uuid
        self.pieces += 1
        names = FLAGS & self.record.keys()
        flags = clean_json({name: self.record[name] for name in sorted(names)}) if names else None
        row = (self.next_block(), message_id, likeness, author, kind, text, action_id, question and clean(question))
        self.rows.messages.append((*self.place, *row, flags))

    def occurrence(self, thing: str, parent: str | None = None, ts: str | None = None) -> None:
        source_id, generation = self.source
        self.rows.occurrences.append((source_id, generation, self.state.line, self.session, thing, parent, ts))

    def event(self, kind: str, value: dict[str, Any]) -> None:
        """State that the client writes again and again is kept when it changes."""
        key, mark = f"{self.session} {kind} {value.get('thread')}", digest(value)
        if self.state.events.get(key) != mark or kind in ("compaction", "briefed"):
            remember(self.state.events, key, mark)
            self.rows.events.append((*self.source, self.state.line, self.session, self.ts, kind, clean_json(value)))

    def issue(self, kind: str, detail: str) -> None:
        self.rows.issues.append((*self.source, self.state.line, kind, detail))

    def unknown(self, name: str) -> None:
        unknown = self.state.unknown
        key = f"{self.state.version or '?'} {label(name[:200])}"
        if len(unknown) >= 100 and key not in unknown:
            key = "? (others)"
        unknown[key] = unknown.get(key, 0) + 1
