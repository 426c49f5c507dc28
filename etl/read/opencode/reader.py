"""One session in, rows out. A fork copies messages with new ids and the old times, so they are known by time."""

import os
import re
from collections.abc import Iterator
from typing import Any, ClassVar

from etl.read.opencode import messages_folder, stores
from etl.read.sink import MAIN, Document, label
from etl.read.turns import Fields, TurnSink
from etl.read.values import clean, digest, hex_of, moment_of, object_of, objects_of, text_of

# Known to hold no conversation, or only a second copy of it.
PASSED_OVER = ("step-start", "step-finish", "patch", "snapshot", "file", "agent", "retry", "idle", "system", "skill")
REFUSAL = re.compile(r"(?:Error: )?The user (?:has specified a rule|rejected permission|dismissed)")
FEEDBACK = "with the following feedback: "
INTERRUPTION = re.compile(r"Tool execution (?:aborted|interrupted)|Cancelled$|(?:AbortError|The operation was aborted)")
FILLER = re.compile(r"\(no output\)$|Exited with code -?\d+\.?$")


class Reader(TurnSink):
    KINDS: ClassVar = {
        "shell": ("bash", "shell"),
        "read": ("read",),
        "edit": ("edit", "multiedit", "apply_patch", "patch"),
        "write": ("write",),
        "search": ("glob", "grep", "list"),
        "web": ("webfetch", "websearch", "codesearch"),
        "agent": ("task", "subagent"),
        "todo": ("todowrite",),
        "question": ("question",),
        "other": ("plan_enter", "plan_exit"),
    }
    KEYS: ClassVar = {
        "command": ("command",),
        "folder": ("workdir",),
        "path": ("filePath", "path"),
        "old": ("oldString",),
        "new": ("newString", "content"),
        "patch": ("patchText",),
        "todos": ("todos",),
        "todo": ("content",),
        "prompt": ("prompt",),
        "agent_type": ("subagent_type", "agent"),
        "description": ("description",),
    }

    @classmethod
    def kind_of(cls, tool: str) -> str:
        """A server's tool is named SERVER_TOOL."""
        kind = super().kind_of(tool)
        return "mcp" if kind == "other" and "_" in tool and tool not in cls.KINDS["other"] else kind

    @staticmethod
    def knows(record: Fields) -> bool:
        return type(record.get("messages")) is list and str(object_of(record.get("info")).get("id")).startswith("ses")

    @staticmethod
    def documents(path: str) -> Iterator[Document] | None:
        if (folder := messages_folder(path)) and os.path.isdir(os.path.dirname(folder)):
            return stores.from_files(path, folder)
        with open(path, "rb") as file:
            header = file.read(20)
        return stores.from_database(path, header) if header.startswith(stores.SQLITE) else None

    def take(self, record: Fields) -> None:
        state, info = self.state, record["info"]
        own_id = label(info["id"])
        state.session = label(text_of(record.get("root")) or text_of(info.get("parentID")) or own_id)
        state.thread, state.branch = MAIN if state.session == own_id else own_id, None
        folder = text_of(info.get("directory")) or text_of(object_of(info.get("location")).get("directory"))
        state.cwd, state.version = folder and label(folder), label(text_of(info.get("version")) or "") or None
        self.start(own_id, object_of(info.get("time")).get("created"))
        title = text_of(info.get("title"))
        if title and state.thread == MAIN and not title.startswith("New session - "):
            self.event("title", {"title": title})
        messages = objects_of(record["messages"])
        for state.line, message in enumerate(messages, 1):
            self.guarded(self._read_message, message, message is messages[-1])

    def _read_message(self, message: Fields, is_last: bool) -> None:
        info = object_of(message.get("info", message))
        parts, role = objects_of(message.get("parts", info.get("content"))), info.get("role") or info.get("type")
        if any("damaged" in one for one in (info, *parts)):
            self.issue("bad_json", "a message or a part of it is not valid JSON")
            parts = [part for part in parts if "damaged" not in part]
        self.at(object_of(info.get("time")).get("created"))
        if role == "assistant":
            self._read_response(info, parts, is_last)
        elif role == "user":
            self._read_user([{"type": "text", "text": info["text"]}] if "text" in info else parts)
        elif role == "compaction":
            self.event("compaction", {})
            self._count(info, "compaction")
            self._tell("harness", "summary", info.get("summary"))
        elif role == "synthetic":
            self._tell("harness", "injected", info.get("text"))
        elif role == "shell":
            self._tell("human", "shell", info.get("command"))
        elif role not in PASSED_OVER and "damaged" not in info and not str(role).endswith("-switched"):
            self.unknown(str(role))

    def _tell(self, author: str, kind: str, text: Any, *about: str | None) -> None:
        if type(text) is str:
            mark = digest(self.ts or self.session, author, kind, len(text), clean(text[:200]))
            self.say(hex_of(mark), author, kind, text, *about)

    def _read_user(self, parts: list[Fields]) -> None:
        typed = []
        for part in parts:
            kind = part.get("type")
            if kind == "text" and (part.get("synthetic") or part.get("ignored")):
                self._tell("harness", "injected", part.get("text"))
            elif kind == "text":
                typed.append(text_of(part.get("text")) or "")
            elif kind == "subtask" and self.state.thread == MAIN:
                self._tell("human", "command", f"/{part.get('command') or part.get('agent')}")
            elif kind == "compaction":
                self.event("compaction", {})
            elif kind not in PASSED_OVER:
                self.unknown(f"part/{kind}")
        self._tell(*(("human", "prompt") if self.state.thread == MAIN else ("agent", "delegation")), "\n\n".join(typed))

    def _read_response(self, info: Fields, parts: list[Fields], is_last: bool) -> None:
        is_over = not is_last or bool(
            info.get("finish") or info.get("error") or object_of(info.get("time")).get("completed")
        )
        is_summary = info.get("summary") is True
        if is_over:
            self._count(info, "compaction" if is_summary else "message")
        called: set[str] = set()
        for number, part in enumerate(parts):
            kind = part.get("type")
            if kind == "tool":
                call_id = f"{part.get('callID') or part.get('id')}-{object_of(info.get('time')).get('created')}"
                self._read_call(label(f"{call_id}-{number}" if call_id in called else call_id), part)
                called.add(call_id)
            elif kind not in ("text", "reasoning"):
                if kind not in PASSED_OVER:
                    self.unknown(f"part/{kind}")
            elif is_over or part is not parts[-1]:  # The last may still grow.
                author = ("harness", "summary") if is_summary and kind == "text" else None
                self._tell(*author or (self.agent, "text" if kind == "text" else "thinking"), part.get("text"))
        if error := object_of(info.get("error")):
            if "abort" in str(error.get("name") or error.get("type")).lower():
                self._tell("harness", "interruption", "[Request interrupted by user]")
            else:
                self._tell("harness", "api_error", error.get("message") or object_of(error.get("data")).get("message"))

    def _count(self, info: Fields, kind: str) -> None:
        tokens = object_of(info.get("tokens"))
        fresh, output, reasoning, total = self.counts(tokens, "input", "output", "reasoning", "total")
        written, read = self.counts(object_of(tokens.get("cache")), "write", "read")
        if total:
            is_inside = total == fresh + output + written + read
        else:  # Without a total: before version 1.4 the output included the reasoning, except with Gemini's models.
            is_old = re.match(r"0\.|1\.[0-3]\.", self.state.version or "") and "gemini" not in str(info.get("modelID"))
            is_inside = bool(is_old) and reasoning <= output
        counts = (fresh, output if is_inside else output + reasoning, written, read)
        model = info.get("modelID") or object_of(info.get("model")).get("id")
        key, finish = hex_of(digest(self.ts or self.session, fresh, output, written, read)), text_of(info.get("finish"))
        self.count(key, model, counts, tokens, kind=kind, stop_reason=finish or "completed", cost=info.get("cost"))

    def _read_call(self, action_id: str, part: Fields) -> None:
        state, tool = object_of(part.get("state")), text_of(part.get("tool") or part.get("name")) or "unknown"
        given, details, status = object_of(state.get("input")), object_of(state.get("metadata")), state.get("status")
        if edits := objects_of(given.get("edits")):
            hunks = [{"old": edit.get("oldString"), "new": edit.get("newString")} for edit in edits]
            given = {"filePath": given.get("filePath"), "hunks": hunks}
        actions = self.begin(action_id, tool, given)
        if self.kind_of(tool) == "agent" and (thread := text_of(details.get("sessionId") or details.get("sessionID"))):
            self.event("agent", {"thread": thread, "action_id": action_id})
        if status not in ("completed", "error"):
            return
        times = object_of(state.get("time") or part.get("time"))
        started, self.ts = self.ts, moment_of(times.get("end") or times.get("completed")) or self.ts
        outcome, text = _ending(state, is_shell=self.kind_of(tool) == "shell")
        self.end(actions, outcome, text, details.get("exit"), is_new_file=_is_new_file(details, text))
        if outcome == "denied" and FEEDBACK in text:
            self._tell("human", "rejection", text.partition(FEEDBACK)[2], action_id)
        if type(details.get("answers")) is list:
            for asked, answer in zip(objects_of(given.get("questions")), details["answers"], strict=False):
                said = ", ".join(map(str, answer)) if type(answer) is list else answer
                about = (action_id, text_of(asked.get("question")))
                self.say(hex_of(digest(about)), "human", "answer", said, *about)
        self.ts = started


def _is_new_file(details: Fields, text: str) -> bool:
    return details.get("exists") is False or text.startswith("Created file")


def _ending(state: Fields, is_shell: bool) -> tuple[str, str]:
    """A command that failed is `completed` too; its exit code tells."""
    if state["status"] == "error":
        error = object_of(state.get("error"))
        text = text_of(state.get("error")) or text_of(error.get("message")) or ""
        if REFUSAL.match(text) or str(error.get("type")).startswith("permission."):
            return "denied", text
        return "interrupted" if INTERRUPTION.match(text) or error.get("type") == "aborted" else "error", text
    texts = [text_of(state.get("output")), *(text_of(block.get("text")) for block in objects_of(state.get("content")))]
    text = "\n".join(text for text in texts if text and not (is_shell and FILLER.match(text)))
    if is_shell and type(object_of(state.get("metadata")).get("exit")) is not int:
        if "User aborted the command" in text[-400:]:
            return "interrupted", text
        if "terminated command after exceeding timeout" in text[-400:]:
            return "error", text
    return "ok", text
