"""One record of a rollout in, rows out."""

import glob
import os
import re
from collections.abc import Callable
from typing import Any

from etl.config import APP
from etl.read.codex import calls
from etl.read.codex.outputs import texts_of
from etl.read.codex.sink import UNIQUE_LENGTH, CodexSink
from etl.read.sink import label
from etl.read.sources import stored_name
from etl.read.turns import Fields
from etl.read.values import digest, hex_of, json_of, object_of, text_of

ENVELOPES = ("response_item", "event_msg")
# Known to hold no conversation, or only a second copy of it.
PASSED_OVER = re.compile(
    r"world_state|inter_agent_communication_metadata|state|additional_tools|ghost_snapshot|compaction(_summary)?"
    r"|context_compaction|event/(agent_message|agent_reasoning\w*|(task|turn)_complete|context_compacted|collab_\w+"
    r"|(web_search|mcp_tool_call|image_generation)_end|view_image_tool_call|item_started|guardian_assessment"
    r"|dynamic_tool_call_\w+|undo_completed|thread_goal_updated)"
    r"|item/(AgentMessage|Reasoning|ContextCompaction|CollabAgentToolCall|McpToolCall|WebSearch|ImageView|Plan"
    r"|ImageGeneration|DynamicToolCall|HookPrompt)"
)
DATED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")  # A UUID of version 7 starts with its time.
REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
INJECTED = re.compile(r"<(\w+)[\w ]*>|# AGENTS\.md instructions(?: for (.+))?")
GENERATED = ("<environment_context>", "<user_instructions>", "<heartbeat>", "<turn_aborted>", "<user_action>")
COUNTS = ("input_tokens", "output_tokens", "cache_write_input_tokens", "cached_input_tokens")
MOST_PROMPTS = 100
TURN_STARTS = ("turn_context", "event/task_started", "event/turn_started")


class Reader(CodexSink):
    @staticmethod
    def knows(record: Fields) -> bool:
        if type(record.get("payload")) is dict:
            return "timestamp" in record and record.get("type") in (*ENVELOPES, "session_meta", "turn_context")
        return _is_first_header(record)

    def take(self, record: Fields) -> None:
        state = self.state
        kind, payload = record.get("type") or record.get("record_type"), object_of(record.get("payload", record))
        if kind == "session_meta" or _is_first_header(record):
            state.has_prompt_events = kind == "session_meta"
            self._read_meta(payload, record.get("timestamp"))
            return
        if not state.session:
            state.session = state.own_id = state.origin = os.path.basename(stored_name(self.path)).split(".")[0][-36:]
        if kind in ENVELOPES:
            kind = f"{'event/' if kind == 'event_msg' else ''}{payload.get('type')}"
        if kind == "event/item_completed":
            payload = object_of(payload.get("item"))
            kind = f"item/{payload.get('type')}"
        self.at(record.get("timestamp", state.moment))
        if self._is_replayed(str(kind), payload, record.get("ordinal")):
            if kind == "event/token_count" and (info := object_of(payload.get("info"))):
                state.total = digest(info.get("total_token_usage"))
        elif reader := READERS.get(str(kind)):
            if kind in ("reasoning", "message") or str(kind).endswith("_call"):
                self._note_response(payload)
            reader(self, payload)
        elif not PASSED_OVER.fullmatch(str(kind)):
            self.unknown(str(kind or "(no type)"))

    def _read_meta(self, meta: Fields, time: Any) -> None:
        """Read a session header. The first is the file's own. A later one is a parent's, or its own after a resume."""
        state, own_id = self.state, label(text_of(meta.get("id")) or "")
        if state.own_id and own_id != state.own_id:
            if state.is_delegated:
                state.is_replaying |= state.own_from is None and state.turn is None
            elif state.turn is None and not state.numbered:
                state.origin = label(text_of(meta.get("forked_from_id")) or own_id)
            return
        state.branch = text_of(object_of(meta.get("git")).get("branch")) or state.branch
        state.branch = state.branch and label(state.branch)
        if state.own_id or not own_id:
            return
        state.cwd, state.version, state.entrypoint = (
            label(text) if (text := text_of(meta.get(name))) else None for name in ("cwd", "cli_version", "originator")
        )
        state.is_delegated = "subagent" in object_of(meta.get("source"))
        state.is_spawned = state.is_delegated and "thread_spawn" in object_of(meta["source"]["subagent"])
        state.session = state.own_id = state.origin = own_id
        if not state.is_delegated:
            state.origin = label(text_of(meta.get("forked_from_id")) or own_id)
        elif (root := label(_root_of(meta, self.path))) != own_id:
            state.session, state.thread = root, own_id
        if state.is_delegated and type(first := meta.get("subagent_history_start_ordinal")) is int:
            state.own_from = first
        self.start(own_id, time)
        if state.session != own_id:
            role = text_of(meta.get("agent_role")) or text_of(meta["source"]["subagent"])
            self.event("agent", {"thread": own_id, "agent_type": role})
        if remote := text_of(object_of(meta.get("git")).get("repository_url")):
            self.event("remote", {"folder": state.cwd, "url": remote})

    def _is_replayed(self, kind: str, payload: Fields, ordinal: Any) -> bool:
        """A subagent's file may start with its parent's history, under new times, and not always from its beginning."""
        state = self.state
        if state.own_from is not None:
            return type(ordinal) is int and ordinal < state.own_from
        if not state.is_replaying and not (state.is_spawned and state.turn is None):
            return False
        turn = text_of(payload.get("turn_id")) or ""
        if kind in TURN_STARTS and DATED_ID.match(turn) and DATED_ID.match(state.own_id):
            state.has_dated_turns, state.is_replaying = True, turn[:13] < state.own_id[:13]
        elif kind == "function_call_output" and state.is_replaying and not state.has_dated_turns:
            state.is_replaying = not "".join(texts_of(payload.get("output"))).startswith("You are the newly spawned")
        return state.is_replaying

    def _note_response(self, item: Fields) -> None:
        state = self.state
        if item.get("role", "assistant") == "assistant":
            state.last_prompt = None
            state.response = state.response or [state.line, self.ts, state.clocks.get(self.thread_key)]

    def read_settings(self, payload: Fields) -> None:
        state, settings = self.state, object_of(payload.get("thread_settings")) or payload
        if (turn := text_of(payload.get("turn_id"))) and (turn := label(turn)) != state.turn:
            state.turn, state.numbered, state.last_prompt = turn, 0, None
        state.model = label(model) if (model := text_of(settings.get("model"))) else state.model
        state.cwd = label(cwd) if (cwd := text_of(settings.get("cwd"))) else state.cwd
        state.response = None

    def read_prompt(self, payload: Fields) -> None:
        state, text = self.state, text_of(payload.get("message")) or "\n".join(texts_of(payload.get("content")))
        if text.lstrip().startswith("# ") and (request := REQUEST.search(text)):
            text = text[request.end() :]
        mark = digest(len(text), text[:12])
        if mark == state.last_prompt or not (text := text.strip()):
            return
        state.last_prompt = mark
        if state.is_delegated:
            self.tell("agent", "delegation", text)
        elif state.is_in_review or text.startswith(GENERATED):
            self.tell("harness", "injected", text)
        elif text.startswith("PLEASE IMPLEMENT THIS PLAN:"):
            self.tell("harness", "plan", text)
        else:
            state.prompts = [*state.prompts[-MOST_PROMPTS:], self.next_id(len(text))]
            self.say(state.prompts[-1], "human", "prompt", text)

    def read_message(self, item: Fields) -> None:
        texts = texts_of(item.get("content"))
        if item.get("role") == "assistant":
            self.tell(self.agent, "text", "\n\n".join(texts))
            return
        for text in texts:
            found = INJECTED.match(text)
            if item.get("role") != "user":
                if APP in text and not found:
                    self.event("briefed", {})
            elif not found:
                # A person's words are taken from their event, which the first versions did not write.
                if not self.state.has_prompt_events:
                    self.read_prompt({"message": text})
            elif found[1] == "subagent_notification":
                self.tell("harness", "notification", text)
            elif found[1] == "environment_context" and not self.state.cwd:
                cwd = re.search(r"(?:<cwd>|Current working directory: )([^<\n]+)", text)
                self.state.cwd = cwd and label(cwd[1])
            elif found[2]:
                self.event(
                    "instructions", {"path": f"{label(found[2])}/AGENTS.md", "kind": "Project", "is_nested": False}
                )

    def read_agent_message(self, item: Fields) -> None:
        text = "\n".join(texts_of(item.get("content")))
        if text.startswith("Message Type: NEW_TASK"):
            self.tell("agent", "delegation", text.partition("Payload:")[2])
        else:
            self.tell("harness", "notification", text)

    def read_reasoning(self, item: Fields) -> None:
        self.tell(self.agent, "thinking", "\n\n".join(texts_of(item.get("content")) or texts_of(item.get("summary"))))

    def read_usage_record(self, payload: Fields) -> None:
        self.state.has_usage_records = True
        usage, key = object_of(payload.get("usage")), text_of(payload.get("response_id")) or ""
        key = key if len(key) >= UNIQUE_LENGTH else hex_of(digest(self.state.origin, key, usage))
        self._count(key, payload.get("model") or self.state.model, usage)

    def read_token_count(self, payload: Fields) -> None:
        """Codex repeats this event, so it stands for a new response only when the running total has changed."""
        state, info = self.state, object_of(payload.get("info"))
        total = digest(info.get("total_token_usage"))
        if info and total != state.total and not state.has_usage_records:
            state.total, usage = total, object_of(info.get("last_token_usage"))
            self._count(hex_of(digest(state.origin, total, usage)), state.model, usage)

    def _count(self, key: str, model: Any, usage: Fields) -> None:
        prompt, output, written, read = self.counts(usage, *COUNTS)
        if self.state.response:  # The count may come after the results of the response's calls.
            line, ts, clock = self.state.response
            self.move(line=line, ts=ts, clock=clock)
            self.state.response = None
        self.count(key, model, (prompt - written - read, output, written, read), usage)

    def read_abort(self, payload: Fields) -> None:
        self.state.is_in_review = False
        if payload.get("reason", "interrupted") == "interrupted":
            calls.abandon(self)
            self.tell("harness", "interruption", "[Request interrupted by user]")

    def read_review_start(self, payload: Fields) -> None:
        self.state.is_in_review = True
        self.tell("human", "command", f"/review {text_of(payload.get('user_facing_hint')) or ''}")

    def read_review_end(self, payload: Fields) -> None:
        self.state.is_in_review = False

    def read_rollback(self, payload: Fields) -> None:
        state, turns = self.state, payload.get("num_turns")
        if type(turns) is int and turns > 0 and state.prompts:
            state.prompts, state.rewound_to = state.prompts[:-turns], state.prompts[-turns:][0]

    def read_compaction(self, payload: Fields) -> None:
        self.event("compaction", {})
        self.tell("harness", "summary", payload.get("message"))

    def read_title(self, payload: Fields) -> None:
        if not self.state.is_delegated:
            self.event("title", {"title": text_of(payload.get("thread_name"))})


def _is_first_header(record: Fields) -> bool:
    """Before September 2025 a rollout began with this bare header, and its items had no envelope."""
    return {"id", "timestamp"} <= record.keys() <= {"id", "timestamp", "instructions", "git"} and len(record) > 2


def _root_of(meta: Fields, path: str) -> str:
    """The session that a subagent works for. Older versions name only its parent, which may be a subagent too."""
    for _ in range(10):
        spawn = object_of(object_of(object_of(meta.get("source")).get("subagent")).get("thread_spawn"))
        parent = text_of(meta.get("parent_thread_id")) or text_of(spawn.get("parent_thread_id"))
        if (root := text_of(meta.get("session_id"))) and root != meta.get("id"):
            return root
        if not parent or spawn.get("depth", 1) == 1:
            break
        folder, name = glob.escape(os.path.dirname(path)), f"rollout-*{glob.escape(parent)}.jsonl"
        if not (files := glob.glob(f"{folder}/{name}") or glob.glob(f"{folder}/../../../*/*/*/{name}")):
            break
        with open(files[0], "rb") as file:
            meta = object_of(object_of(json_of(file.readline(1 << 22))).get("payload")) | {"id": parent}
    return parent or str(meta["id"])


CALLS = ("function", "custom_tool", "local_shell", "web_search", "tool_search", "image_generation")
READERS: dict[str, Callable[[Reader, Fields], None]] = {
    **dict.fromkeys((*TURN_STARTS, "event/thread_settings_applied"), Reader.read_settings),
    **{f"{name}_call": calls.read_call for name in CALLS},
    **dict.fromkeys(("function_call_output", "custom_tool_call_output", "tool_search_output"), calls.read_output),
    **dict.fromkeys(("event/exec_command_end", "item/CommandExecution"), calls.read_command_end),
    **dict.fromkeys(("event/patch_apply_end", "item/FileChange"), calls.read_patch_end),
    **dict.fromkeys(("event/sub_agent_activity", "item/SubAgentActivity"), calls.read_spawn),
    **dict.fromkeys(("event/user_message", "item/UserMessage"), Reader.read_prompt),
    **dict.fromkeys(("event/entered_review_mode", "item/EnteredReviewMode"), Reader.read_review_start),
    **dict.fromkeys(("event/exited_review_mode", "item/ExitedReviewMode"), Reader.read_review_end),
    "message": Reader.read_message,
    "agent_message": Reader.read_agent_message,
    "reasoning": Reader.read_reasoning,
    "compacted": Reader.read_compaction,
    "token_usage_record": Reader.read_usage_record,
    "event/token_count": Reader.read_token_count,
    "event/turn_aborted": Reader.read_abort,
    "event/thread_rolled_back": Reader.read_rollback,
    "event/thread_name_updated": Reader.read_title,
    "event/error": lambda reader, event: reader.tell("harness", "api_error", event.get("message")),
}
