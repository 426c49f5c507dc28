"""A chat in, rows out. A chat is one JSON document that is rewritten, or lines: a header, messages and updates."""

import os
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar

from etl.read.gemini_cli.folders import project_folder
from etl.read.sink import MAIN, label
from etl.read.sources import stored_name
from etl.read.state import remember
from etl.read.turns import Action, Fields, TurnSink, TurnState, with_shell
from etl.read.values import digest, json_of, moment_of, object_of, objects_of, text_of

INJECTED = (
    "<session_context>",
    "<loaded_context>",
    "<hook_context>",
    "System: ",
    "This is the Gemini CLI.",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
)
WRAPPER = re.compile(r"(?s)\s*<untrusted_context>\n?(.*?)\n?</untrusted_context>\s*")
BEFORE_OUTPUT = re.compile(r"(?s)(?:Command: .*?\nDirectory: [^\n]*\n)?(?:Output|Stdout): (?:\(empty\))?")
AFTER_OUTPUT = re.compile(r"(?:Error: \(none\)|(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*)")
REFUSAL = re.compile(r"User denied|User did not allow|denied by policy|Tool execution (?:for .* )?(?:denied|blocked)")
UNIQUE_LENGTH = 24  # A shorter call id may come again in another session.


@dataclass
class GeminiState(TurnState):
    is_delegated: bool = False
    summarised_at: str | None = None  # while the messages that a compaction kept are being appended again
    stored: dict[str, Any] = field(default_factory=dict)  # what is stored already, of messages that may come again
    prompts: dict[str, bool] = field(default_factory=dict)  # hashes of the prompts so far


class Reader(TurnSink):
    state: GeminiState
    KINDS: ClassVar = {
        "shell": ("run_shell_command",),
        "read": ("read_file", "read_many_files"),
        "edit": ("replace",),
        "write": ("write_file",),
        "search": ("glob", "grep_search", "search_file_content", "list_directory"),
        "web": ("web_fetch", "google_web_search"),
        "agent": ("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist", "cli_help"),
        "todo": ("write_todos",),
        "question": ("ask_user",),
    }
    KEYS: ClassVar = {
        "command": ("command",),
        "folder": ("dir_path", "directory"),
        "path": ("file_path", "absolute_path"),
        "old": ("old_string",),
        "new": ("new_string", "content"),
        "todos": ("todos",),
        "todo": ("description",),
        "prompt": ("prompt", "objective", "request", "question"),
        "agent_type": ("agent_name",),
        "description": ("description",),
    }

    @staticmethod
    def restored(saved: Fields) -> GeminiState:
        return GeminiState(**saved)

    @staticmethod
    def knows(record: Fields) -> bool:
        is_header = "sessionId" in record and "projectHash" in record
        return (is_header and "type" not in record) or (record.get("type") == "gemini" and "id" in record)

    def take(self, record: Fields) -> None:
        state = self.state
        if not state.session:
            self._read_header(record)
        if "type" in record:
            self._read_message(record)
            return
        state.summarised_at = None
        changes = object_of(record.get("$set", record))
        for number, message in enumerate(objects_of(changes.get("messages")), 1):
            if changes is record:
                state.line = number
            self.guarded(self._read_message, message, changes is not record)
        self.at(None)
        if (summary := text_of(changes.get("summary"))) and not state.is_delegated:
            self.event("title", {"title": summary})
        if "$rewindTo" in record:
            state.rewound_to = label(str(record["$rewindTo"]))
        elif record.keys().isdisjoint(("$set", "$patch", "sessionId")):
            self.unknown(next(iter(record), "(no type)"))

    def _read_header(self, header: Fields) -> None:
        state, (folder, name) = self.state, os.path.split(stored_name(self.path))
        state.session = own_id = label(text_of(header.get("sessionId")) or name.partition(".")[0])
        state.is_delegated = header.get("kind") == "subagent"
        if state.is_delegated:
            is_nested = os.path.basename(os.path.dirname(folder)) == "chats"
            state.session = os.path.basename(folder) if is_nested else own_id
            state.thread = own_id if is_nested else name.partition(".")[0]
        project = text_of(header.get("projectHash")) or ""
        # Without its path, the hash still keeps a project's sessions together, and apart from others.
        state.cwd = label(project_folder(self.path, project, header) or f"gemini-project-{project[:8]}")
        self.start(f"{own_id} {state.thread}", header.get("startTime"))

    def _is_new(self, key: str, value: Any = True) -> bool:
        is_new: bool = self.state.stored.get(key) != value
        remember(self.state.stored, key, value)
        return is_new

    def _read_message(self, message: Fields, is_restated: bool = False) -> None:
        state, kind = self.state, message.get("type")
        self.at(message.get("timestamp"))
        own_id = label(text_of(message.get("id")) or f"{self.session} {self.ts} {kind}")
        texts = _texts(message.get("content"))
        is_response = any(message.get(key) for key in ("tokens", "toolCalls", "model"))
        if state.summarised_at and (is_response or _seconds(state.summarised_at, self.ts) > 1):
            state.summarised_at = None
        if state.summarised_at:
            return
        if kind == "user":
            self._read_user(own_id, message, texts, is_restated)
        elif kind == "gemini":
            if is_response or not (is_restated or type(message.get("content")) is list):
                self._read_response(own_id, message, "".join(texts))
        elif kind not in ("info", "error", "warning"):
            self.unknown(str(kind))
        elif self._is_new(own_id):
            text = "".join(texts)
            is_stop = text.startswith(("Request cancelled", "User cancelled"))
            self.say(
                own_id, "harness", "interruption" if is_stop else "api_error" if kind == "error" else "output", text
            )

    def _read_user(self, own_id: str, message: Fields, texts: list[str], is_restated: bool) -> None:
        state, typed = self.state, []
        if not texts or not self._is_new(own_id):
            return
        if texts[0].lstrip().startswith(("<state_snapshot>", "<scratchpad>")):
            state.summarised_at = self.ts
            self.event("compaction", {})
            self.say(own_id, "harness", "summary", texts[0])
            return
        for number, text in enumerate(texts):
            if text.lstrip().startswith("--- Content from referenced files"):
                break
            if not text.lstrip().startswith(INJECTED):
                typed.append(text)
            else:  # The opening context has the same id in every session, so the session's is added.
                self.say(f"{self.session}:{own_id}:{number}", "harness", "injected", text)
        # An update restates the history with new ids, so a restated prompt is recognised by its length and start.
        mark = str(digest(len("".join(typed)), "".join(typed)[:12]))
        if not typed or (is_restated and mark in state.prompts):
            return
        remember(state.prompts, mark, True)
        text = "\n\n".join(_texts(message.get("displayContent")) or typed).strip()
        if state.is_delegated:
            self.say(own_id, "agent", "delegation", text)
        elif shell := re.match(r"(?s)I ran the following shell command:\s*```sh\n(.*?)\n```", text):
            self.say(own_id, "human", "shell", shell[1])
        else:
            self.say(own_id, "human", "command" if re.match(r"/[\w:-]+(\s|$)", text) else "prompt", text)

    def _read_response(self, own_id: str, message: Fields, text: str) -> None:
        thoughts = [
            "\n".join(filter(None, (text_of(thought.get("subject")), text_of(thought.get("description")))))
            for thought in objects_of(message.get("thoughts"))
        ]
        if (tokens := object_of(message.get("tokens"))) and self._is_new(f"{own_id} tokens", digest(tokens)):
            prompt, tool, cached, output, thinking = self.counts(
                tokens, "input", "tool", "cached", "output", "thoughts"
            )
            self.count(own_id, message.get("model"), (prompt + tool - cached, output + thinking, 0, cached), tokens)
        for key, kind, said in ((f"{own_id}:thoughts", "thinking", "\n\n".join(thoughts)), (own_id, "text", text)):
            if said and self._is_new(key):
                self.say(key, self.agent, kind, said)
        for number, call in enumerate(objects_of(message.get("toolCalls"))):
            call_id = text_of(call.get("id")) or f"{own_id}:{number}"
            self._read_call(
                label(call_id if len(call_id) >= UNIQUE_LENGTH else f"{self.session[-12:]}:{call_id}"), call
            )

    def _read_call(self, action_id: str, call: Fields) -> None:
        tool, given, status = text_of(call.get("name")) or "unknown", object_of(call.get("args")), call.get("status")
        kind, stored = self.kind_of(tool), self.state.stored
        if action_id not in stored:
            given = with_shell(given, self.state.cwd) if kind == "shell" else given
            remember(stored, action_id, self.begin(action_id, tool, given))
        actions: list[Action] = stored[action_id]
        if status not in ("success", "error", "cancelled") or not self._is_new(f"{action_id} result"):
            return
        started, self.ts = self.ts, moment_of(call.get("timestamp")) or self.ts
        text, shown = _output(call), object_of(call.get("resultDisplay"))
        outcome = {"success": "ok", "error": "error", "cancelled": "interrupted"}[status]
        exit_code = None
        if status != "success" and REFUSAL.search(text, 0, 300):
            outcome = "denied"
        elif kind == "shell" and status == "success":
            outcome, text, exit_code = _shell_ending(text)
        is_new = kind != "shell" and (shown.get("isNewFile") is True or text.startswith("Successfully created"))
        self.end(actions, outcome, text, exit_code, is_new_file=is_new)
        if thread := text_of(call.get("agentId")):
            self.event("agent", {"thread": thread, "action_id": action_id})
        if kind == "question" and self.state.thread == MAIN:
            answers = object_of(object_of(json_of(text)).get("answers"))
            for number, asked in enumerate(objects_of(given.get("questions"))):
                about = (action_id, text_of(asked.get("question")))
                self.say(f"{action_id}:{number}", "human", "answer", answers.get(str(number)), *about)
        self.ts = started


def _texts(content: Any) -> list[str]:
    parts = [
        {"text": part} if type(part) is str else part for part in (content if type(content) is list else [content])
    ]
    return [part["text"] for part in objects_of(parts) if text_of(part.get("text")) and not part.get("thought")]


def _seconds(start: str, end: str | None) -> float:
    return (datetime.fromisoformat(end or start) - datetime.fromisoformat(start)).total_seconds()


def _output(call: Fields) -> str:
    """`result` may hold the answers to all calls of the message."""
    answers = [object_of(part.get("functionResponse")) for part in objects_of(call.get("result"))]
    own = [answer for answer in answers if answer.get("id") == call.get("id")] or answers
    response = object_of(own[0].get("response")) if own else {}
    text = text_of(response.get("output")) or text_of(response.get("error")) or text_of(call.get("resultDisplay")) or ""
    return found[1] if (found := WRAPPER.fullmatch(text)) else text


def _shell_ending(text: str) -> tuple[str, str, int | None]:
    """A command that failed has the status `success` too. Newer versions give no exit code where it is 0."""
    if text.startswith("Command was cancelled"):
        return "interrupted", text, None
    if text.startswith("Command was automatically cancelled"):
        return "error", text, None
    if text.startswith(("Command moved to background", "Command is running in background")):
        return "pending", text, None
    lines, outcome, exit_code = text.rstrip("\n").split("\n"), "ok", None
    told: dict[str, str] = {}
    while lines and AFTER_OUTPUT.fullmatch(lines[-1]) and (name := lines[-1].partition(": "))[0] not in told:
        told[name[0]] = name[2]
        lines.pop()
    if re.fullmatch(r"-?\d{1,10}", told.get("Exit Code", "")):
        exit_code = int(told["Exit Code"])
    if told.get("Signal", "0") not in ("0", "(none)"):
        outcome = "error"
    text = "\n".join(lines)
    return outcome, text[found.end() :] if (found := BEFORE_OUTPUT.match(text)) else text, exit_code
