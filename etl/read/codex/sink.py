"""What is remembered of a rollout while it is read, and what Codex calls things."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from etl.read.turns import TurnSink, TurnState
from etl.read.values import digest, hex_of

UNIQUE_LENGTH = 20  # A shorter id may be a mere counter, which some providers start again in each session.


@dataclass
class CodexState(TurnState):
    own_id: str = ""
    origin: str = ""  # the session that all its forks descend from, so that their copies get the same ids
    turn: str | None = None
    numbered: int = 0  # the things of this turn that were given an id
    is_delegated: bool = False
    is_spawned: bool = False  # delegated by an agent, and not a review
    is_in_review: bool = False
    has_prompt_events: bool = True
    own_from: int | None = None  # the ordinal at which a subagent's replay of its parent ends
    is_replaying: bool = False  # inside that replay, in a version without ordinals
    has_dated_turns: bool = False
    model: str | None = None
    total: int = 0  # a hash of the running total
    has_usage_records: bool = False
    response: list[Any] | None = None  # the line, time and clock at which the uncounted response began
    last_prompt: int | None = None  # a hash of the last prompt, until the agent answers it
    prompts: list[str] = field(default_factory=list)
    calls: dict[str, dict[str, Any]] = field(default_factory=dict)  # calls that await their output; see calls.py
    cells: dict[str, dict[str, Any]] = field(default_factory=dict)  # scripts that go on in the background
    processes: dict[str, dict[str, Any]] = field(default_factory=dict)  # commands that go on in the background
    unheard: dict[str, dict[str, Any]] = field(default_factory=dict)  # sites with no exit status yet, by their command


class CodexSink(TurnSink):
    state: CodexState
    KINDS: ClassVar = {
        "shell": ("shell", "shell_command", "exec_command", "local_shell", "container.exec", "unified_exec"),
        "edit": ("apply_patch",),
        "read": ("view_image", "read_file"),
        "search": ("grep_files", "list_dir"),
        "web": ("web_search", "web__run"),
        "agent": ("spawn_agent",),
        "todo": ("update_plan",),
        "question": ("request_user_input",),
    }
    KEYS: ClassVar = {
        "command": ("cmd", "command"),
        "folder": ("workdir", "working_directory"),
        "path": ("path", "file_path"),
        "patch": ("input", "patch"),
        "todos": ("plan",),
        "todo": ("step",),
        "prompt": ("message",),
        "agent_type": ("agent_type",),
        "description": ("task_name",),
    }

    @staticmethod
    def restored(saved: dict[str, Any]) -> CodexState:
        return CodexState(**saved)

    @staticmethod
    def is_unsandboxed(given: dict[str, Any]) -> bool:
        is_widened = given.get("sandbox_permissions") in ("require_escalated", "with_additional_permissions")
        return is_widened or given.get("with_escalated_permissions") is True

    def next_id(self, size: int = 0) -> str:
        """An id for a thing that has none.

        A fork's copy has a new time but the same place in its turn, so it gets the same id.
        """
        state = self.state
        state.numbered += 1
        return hex_of(digest(state.origin, state.turn, state.numbered, size))

    def tell(self, author: str, kind: str, text: Any, *about: str | None) -> None:
        if type(text) is str and text.strip():
            self.say(self.next_id(len(text)), author, kind, text, *about)
