"""A base for readers whose client gives plain turns: what was said, what was called, and what it cost."""

import posixpath
from dataclasses import dataclass
from typing import Any, ClassVar

import orjson

from etl.config import APP
from etl.read.branches import may_tell_branch, stay_at, told_branch
from etl.read.patches import changed_files
from etl.read.rows import PLACE
from etl.read.sink import MAIN, OWN_RESULT, PENDING, Sink, label
from etl.read.state import State
from etl.read.values import clean_json, count_of, moment_of, object_of, objects_of, text_of

Fields = dict[str, Any]
Action = list[Any]  # [id, kind, whether its output may name the branch]; a list, since states are saved as JSON

_PLACE = [column.partition(":")[0] for column in PLACE.split()]
MISSHAPEN = (TypeError, ValueError, AttributeError, LookupError, OverflowError, RecursionError)


@dataclass
class TurnState(State):
    thread: str = MAIN
    branch: str | None = None
    stay_since: str | None = None  # when HEAD had last moved, as of the previous record
    entrypoint: str | None = None
    rewound_to: str | None = None  # the prompt that the next one replaces


class TurnSink(Sink):
    """A subclass has `take(record)`, and says what its client calls things."""

    state: TurnState
    KINDS: ClassVar[dict[str, tuple[str, ...]]]  # the tools of each kind
    # The keys of a call's input that may hold each of: command, folder, path, old, new, patch, todos, todo, prompt,
    # agent_type and description.
    KEYS: ClassVar[dict[str, tuple[str, ...]]]

    @staticmethod
    def restored(saved: Fields) -> TurnState:
        return TurnState(**saved)

    def take(self, record: Fields) -> None:
        raise NotImplementedError

    def read(self, record: Fields) -> None:
        self.guarded(self.take, record)

    def guarded(self, read: Any, *record: Any) -> None:
        """A record that cannot be understood is noted, and harms no other."""
        try:
            read(*record)
        except MISSHAPEN as error:
            self.issue("bad_record", f"part of this record has an unexpected shape ({type(error).__name__})")

    def at(self, time: Any) -> None:
        """Start a record."""
        state = self.state
        self.session, self.ts = state.session or "", moment_of(time)
        if self.ts is None and time is not None:
            self.issue("bad_time", "the timestamp is unreadable; the record is kept without one")
        if self.ts and state.cwd and (stay := stay_at(state.cwd, self.ts)):
            # The transcript's own branch holds until HEAD moves, since the transcript may come from another machine
            # with the same folder.
            if stay.branch and (not state.branch or state.stay_since not in (None, stay.since)):
                state.branch = label(stay.branch)
            state.stay_since = stay.since
        self.enter(state.thread, None, None, state.branch, state.entrypoint)

    def start(self, own_id: str, time: Any) -> None:
        """Note when the session began. No fork copies this, so the session that began first owns what they share."""
        self.at(time)
        self.occurrence(f"start {own_id}", None, self.ts)

    def move(self, **columns: Any) -> None:
        """Change these columns of the record's place, for the rows that are emitted next."""
        self.place = tuple(columns.get(name, value) for name, value in zip(_PLACE, self.place, strict=True))

    @property
    def agent(self) -> str:
        return "agent" if self.state.thread == MAIN else "subagent"

    def say(self, message_id: str, author: str, kind: str, text: Any, *about: str | None) -> None:
        if type(text) is not str or not (text := text.strip()):
            return
        if kind == "injected" and APP in text:
            self.event("briefed", {})
            return
        parent = None
        if author == "human" and kind in ("prompt", "command"):
            # A rewind goes on from just before the prompt that it takes back.
            before = (self.state.line - 1, self.session, f"before {message_id}", None, self.ts)
            self.rows.occurrences.append((*self.source, *before))
            parent, self.state.rewound_to = self.state.rewound_to and f"before {self.state.rewound_to}", None
        self.record_id, self.pieces = message_id, 0
        self.message(author, kind, text, *about)
        self.occurrence(message_id, parent, self.ts)

    def count(
        self,
        key: str,
        model: Any,
        counts: tuple[int, int, int, int],
        raw: Fields,
        *,
        kind: str = "message",
        stop_reason: str = "completed",
        cost: Any = None,
    ) -> None:
        """`counts` are input without cache, output with reasoning, cache writes and cache reads."""
        if any(counts):
            fresh, output, written, read = counts
            model, cost = text_of(model) and label(model), float(cost) if type(cost) in (int, float) and cost else None
            row = (0, key, key, True, kind, model, max(fresh, 0), output, written, 0, read, 0, None, None, None)
            self.rows.usage.append((*self.place, *row, label(stop_reason), cost, clean_json(raw)))
            self.occurrence(key)

    def counts(self, usage: Fields, *names: str) -> list[int]:
        found = []
        for name in names:
            try:
                found.append(count_of(usage.get(name)))
            except ValueError:
                found.append(0)
                self.issue("bad_count", "a token count is not a number; it counts as 0")
        return found

    @classmethod
    def kind_of(cls, tool: str) -> str:
        other = "mcp" if tool.startswith("mcp_") or "__" in tool else "other"
        return next((kind for kind, tools in cls.KINDS.items() if tool in tools), other)

    @staticmethod
    def is_unsandboxed(given: Fields) -> bool:
        return False

    @classmethod
    def key_of(cls, given: Fields, meaning: str) -> str | None:
        return next((key for key in cls.KEYS.get(meaning, ()) if type(given.get(key)) is str), None)

    @classmethod
    def value_of(cls, given: Fields, meaning: str) -> str:
        return str(given[key]) if (key := cls.key_of(given, meaning)) else ""

    def begin(
        self, action_id: str, tool: str, given: Fields, part_of: str | None = None, *, gives_way: bool = False
    ) -> list[Action]:
        """Emit a call. A patch is one action for each file, and those after the first are parts of it.

        One that `gives_way` is replaced by a later call with its id.
        """
        tool, home, place = label(tool), self.state.cwd or "", self.place
        kind = self.kind_of(tool)
        folder = _inside(home, self.value_of(given, "folder")) if kind in ("shell", "edit") else home
        files = changed_files(self.value_of(given, "patch")) if kind == "edit" else []
        actions: list[Action] = []
        self.move(is_nested=gives_way, cwd=folder or None)
        for number, one in enumerate(files or [given]):
            own_id = f"{action_id}+{number}" if number else action_id
            own_kind = "write" if files and one["change"] == "add" else kind
            path = one["path"] if files else self.value_of(one, "path") if kind in ("read", "edit", "write") else ""
            whole = part_of or (action_id if number else None)
            self.call(own_id, tool, own_kind, clean_json(one), _inside(folder, path) if path else None, None, whole)
            is_telling = kind == "shell" and folder == home and may_tell_branch(self.value_of(one, "command"), home)
            actions.append([own_id, "new" if own_kind != kind else kind, is_telling])
        self.place = place
        return actions

    def end(
        self,
        actions: list[Action],
        outcome: str,
        text: str = "",
        exit_code: Any = None,
        standing: int = OWN_RESULT,
        **fields: bool,
    ) -> None:
        """Emit the results of the actions that `begin` returned.

        The first gets the text, and any failure: the others then count as cancelled.
        """
        exit_code = exit_code if type(exit_code) is int and abs(exit_code) < 2**40 else None
        outcome = "error" if outcome == "ok" and exit_code else outcome
        for number, (action_id, kind, is_telling) in enumerate(actions):
            own = {name: True for name, value in fields.items() if value}
            own |= {"is_new_file": True} if kind == "new" and outcome == "ok" else {}
            own |= {"is_cancelled": True} if number and outcome == "error" else {}
            rank, said = PENDING if outcome == "pending" else standing, "" if number else text
            self.result(action_id, "write" if kind == "new" else kind, rank, outcome, said, exit_code, own)
            if is_telling and (branch := told_branch(text)):
                self.state.branch = label(branch)

    @classmethod
    def decoded_call(cls, tool: str, stored: str) -> str | None:
        given, kind = object_of(orjson.loads(stored)), cls.kind_of(tool)

        def ref(meaning: str) -> str | None:
            return f"$.{key}" if (key := cls.key_of(given, meaning)) else None

        found: Fields = {"url": text_of(given.get("url"))}
        if kind == "shell":
            is_powershell = any(name in str(given.get("shell")).lower() for name in ("powershell", "pwsh"))
            found |= {"command_ref": ref("command"), "dialect": "powershell" if is_powershell else "bash"}
            found["is_unsandboxed"] = cls.is_unsandboxed(given) or None
        elif kind in ("edit", "write"):
            numbers = range(len(objects_of(given.get("hunks"))))
            hunks = [{"old_ref": f"$.hunks[{at}].old", "new_ref": f"$.hunks[{at}].new"} for at in numbers]
            found["hunks"] = hunks or [{"old_ref": ref("old"), "new_ref": ref("new")}]
        elif kind == "agent":
            found |= {name: cls.value_of(given, name) or None for name in ("agent_type", "description")}
            found |= {"prompt_ref": ref("prompt"), "default_agent_type": "default"}
        elif kind == "todo":
            todos = [todo for key in cls.KEYS["todos"] for todo in objects_of(given.get(key))]
            found["todos"] = [{"text": cls.value_of(todo, "todo"), "status": todo.get("status")} for todo in todos]
            found["is_whole_list"] = True
        elif kind == "question":
            found["options"] = [
                {"question": asked.get("question"), "header": asked.get("header")}
                | {"label": option.get("label"), "meaning": option.get("description")}
                for asked in objects_of(given.get("questions"))
                for option in objects_of(asked.get("options")) or [{}]
            ]
        found = {name: value for name, value in found.items() if value is not None}
        return orjson.dumps(found).decode() if found else None

    @staticmethod
    def decoded_result(outcome: str, output: str, stored: str | None) -> str | None:
        return stored

    @staticmethod
    def decoded_event(kind: str, stored: str) -> str | None:
        return stored if kind in ("title", "instructions") else None

    @classmethod
    def summary_of(cls, kind: str, given: Any) -> str | None:
        given = object_of(given)
        said = cls.value_of(given, "command" if kind == "shell" else "description")
        return said or next(filter(None, (text_of(given.get(name)) for name in ("pattern", "query", "url"))), None)


def with_shell(given: Fields, folder: str | None) -> Fields:
    """Name PowerShell as the shell on Windows, for a client that uses it there without saying so."""
    return {"shell": "powershell"} | given if folder and folder[1:2] == ":" else given


def _inside(folder: str, path: str) -> str:
    if not path:
        return folder
    path = label(path)
    if path[1:2] == ":" or path[0] == "~":
        return path
    return posixpath.normpath(posixpath.join(folder, path.replace("\\", "/") if folder[1:2] == ":" else path))
