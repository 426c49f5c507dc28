"""One record in, rows out: which record types mean what."""

from collections.abc import Callable
from typing import Any

import orjson

from etl.config import APP
from etl.read.claude_code.authors import classify
from etl.read.claude_code.conversation import read_assistant, read_typed, read_usage, read_user
from etl.read.claude_code.sdk import as_transcript_record
from etl.read.claude_code.sink import ClaudeSink
from etl.read.claude_code.tools import output_text
from etl.read.sink import MAIN, TEXT_CAP, label
from etl.read.state import remember
from etl.read.values import clean, moment_of, object_of, shortened, text_of

Record = dict[str, Any]

# Known to hold no conversation, or only a second copy of it.
PASSED_OVER = frozenset(
    "agent-color agent-name agent-setting api-request api-request-blob api-request-route api-request-shape atis-latch"  # noqa: SIM905
    " bridge-session call-started file-history-delta file-history-snapshot last-prompt mode permission-mode tag"
    " tools-used worktree-state auth_status rate_limit_event result stream_event tool_progress tool_use_summary".split()
)
LONGEST_QUEUE = 50


def read_record(sink: ClaudeSink, record: Record) -> None:
    """A record that cannot be understood is noted, and harms no other."""
    sink.is_streamed = "session_id" in record and "sessionId" not in record and "parentUuid" not in record
    if sink.is_streamed and not (record := as_transcript_record(sink, record) or {}):
        return
    state, kind = sink.state, record.get("type")
    session, version = record.get("sessionId"), record.get("version")
    if type(session) is str and session:
        state.session = session
    if type(version) is str and version != state.version:
        state.version = label(version)
    sink.session = state.session or sink.name
    stated = record.get("timestamp")
    sink.ts = ts = None if stated is None else moment_of(stated)
    uuid = record.get("uuid")
    if type(uuid) is str:
        parent = text_of(record.get("parentUuid") or record.get("logicalParentUuid")) or uuid
        sink.occurrence(uuid, None if parent == sink.last_uuid else parent, ts)
        sink.last_uuid = uuid
    elif ts:
        sink.occurrence(f"{kind} {ts}" if kind != "user" and kind != "assistant" else f"{sink.session} {ts}", None, ts)
    if type(kind) is not str:
        sink.unknown("(no type)")
    elif reader := READERS.get(kind):
        if ts is None and stated is not None:
            sink.issue("bad_time", "the timestamp is unreadable; the record is kept without one")
        try:
            reader(sink, record)
        except (TypeError, ValueError, AttributeError, LookupError, RecursionError) as error:
            sink.issue("bad_record", f"part of this {kind} record has an unexpected shape ({type(error).__name__})")
    elif kind not in PASSED_OVER:
        sink.unknown(kind)


def _thread_of(sink: ClaudeSink, record: Record) -> str:
    if agent := text_of(record.get("agentId")):
        return agent
    if record.get("isSidechain") is not True:
        return MAIN
    # The oldest layout names no agent: a thread is known by its first record.
    threads, uuid = sink.state.inline_threads, text_of(record.get("uuid"))
    thread = threads.get(text_of(record.get("parentUuid")) or "") or uuid or "sidechain"
    if uuid:
        remember(threads, uuid, thread)
    return thread


def _turn(sink: ClaudeSink, record: Record) -> None:
    sink.enter_record(record, record, _thread_of(sink, record))
    (read_user if record["type"] == "user" else read_assistant)(sink, record)


def _progress(sink: ClaudeSink, record: Record) -> None:
    """A subagent's messages, and their usage, sometimes survive only in here."""
    data = object_of(record.get("data"))
    inner = data.get("message")
    if type(inner) is not dict or inner.get("type") not in ("user", "assistant"):
        return
    action_id = text_of(record.get("parentToolUseID"))
    thread = text_of(data.get("agentId")) or action_id or "sidechain"
    if action_id:
        sink.event("agent", {"thread": thread, "action_id": action_id})
    sink.ts = moment_of(inner.get("timestamp")) or sink.ts
    sink.enter_record(inner, record, thread)
    (read_user if inner["type"] == "user" else read_assistant)(sink, inner)


def _attachment(sink: ClaudeSink, record: Record) -> None:
    thread = _thread_of(sink, record)
    attachment = object_of(record.get("attachment"))
    kind = text_of(attachment.get("type")) or ""
    if kind == "queued_command":
        sink.enter_record(record, record, thread)
        mode = attachment.get("commandMode", "prompt")
        # Without an origin, what is queued for a subagent comes from the agent that started it.
        envelope = attachment if mode == "prompt" and thread == MAIN else {"origin": str(mode)} | attachment
        read_typed(sink, [output_text(attachment.get("prompt"))], envelope, "queued")
    elif kind == "model_call":
        came = object_of(attachment.get("came"))
        sink.state.side_model = text_of(object_of(attachment.get("sent")).get("model")) or sink.state.side_model
        if usage := object_of(came.get("usage")):
            sink.enter_record(record, record, thread)
            message = {"model": came.get("model") or sink.state.side_model, "stop_reason": came.get("stop_reason")}
            purpose = "compaction" if attachment.get("source") == "compact" else "message"
            read_usage(sink, message, usage, came.get("requestId"), purpose)
    elif kind == "instructions":
        for file in map(object_of, attachment.get("files") or ()):
            _note_instructions(sink, file, is_nested=False)
    elif kind == "nested_memory":
        file = {"path": attachment.get("path"), "type": object_of(attachment.get("content")).get("type")}
        _note_instructions(sink, file, is_nested=True)
    elif kind.startswith("hook_") and APP.encode() in orjson.dumps(
        [attachment.get("content"), attachment.get("stdout")]
    ):
        sink.event("briefed", {})


def _note_instructions(sink: ClaudeSink, file: Record, *, is_nested: bool) -> None:
    if path := text_of(file.get("path")):
        sink.event("instructions", {"path": label(path), "type": text_of(file.get("type")), "isNested": is_nested})


def _queue_operation(sink: ClaudeSink, record: Record) -> None:
    """Text that is removed from the queue went to the agent in mid-turn, and older clients log it nowhere else."""
    queue, operation = sink.state.queue, record.get("operation")
    piece = classify(output_text(record.get("content")), record, is_subagent=False)
    typed = clean(shortened(piece[2], *TEXT_CAP)) if piece and piece[1] == "prompt" and piece[2][0] != "/" else None
    if operation == "enqueue":
        queue[:] = [*queue[-LONGEST_QUEUE:], typed]
    elif operation == "popAll":
        queue.clear()
    elif operation in ("dequeue", "remove"):
        position = queue.index(typed) if piece and typed in queue else 0
        taken = queue.pop(position) if queue else None
        if operation == "remove" and (text := typed if piece else taken):
            sink.enter_record(record, record, MAIN)
            sink.message("human", "unqueued", text)


def _system(sink: ClaudeSink, record: Record) -> None:
    _thread_of(sink, record)
    subtype = record.get("subtype")
    if subtype == "compact_boundary":
        details = object_of(record.get("compactMetadata"))
        sink.event("compaction", {"trigger": details.get("trigger"), "preTokens": details.get("preTokens")})
    elif subtype == "local_command" and (text := text_of(record.get("content"))) and text.startswith("<command-"):
        sink.enter_record(record, record, MAIN)
        read_typed(sink, [text], {})


def _summary(sink: ClaudeSink, record: Record) -> None:
    """A summary may describe another session: the one that holds its last record."""
    if leaf := text_of(record.get("leafUuid")):
        sink.occurrence(leaf)
        sink.event("summary", {"summary": record.get("summary"), "leafUuid": leaf})


def _event(kind: str, *names: str) -> Callable[[ClaudeSink, Record], None]:
    return lambda sink, record: sink.event(kind, {name: record[name] for name in names if name in record})


READERS: dict[str, Callable[[ClaudeSink, Record], None]] = {
    "assistant": _turn,
    "user": _turn,
    "progress": _progress,
    "attachment": _attachment,
    "queue-operation": _queue_operation,
    "system": _system,
    "ai-title": _event("title", "aiTitle"),
    "custom-title": _event("title", "customTitle"),
    "summary": _summary,
    "pr-link": _event("pr-link", "prNumber", "prUrl", "prRepository"),
    "cost-state": _event("cost-state", "totalCostUSD", "startTime", "modelUsage", "hasUnknownModelCost"),
}
