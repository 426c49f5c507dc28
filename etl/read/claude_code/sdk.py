"""The Agent SDK's stream, such as Cowork's audit.jsonl: a conversation under other field names, often a second copy."""

from typing import Any

from etl.read.claude_code.sink import ClaudeSink
from etl.read.sink import label
from etl.read.state import remember
from etl.read.values import digest, object_of, text_of

NAMES = {
    "session_id": "sessionId",
    "parent_tool_use_id": "agentId",
    "tool_use_result": "toolUseResult",
    "isSynthetic": "isMeta",
    "claude_code_version": "version",
}


def as_transcript_record(sink: ClaudeSink, streamed: dict[str, Any]) -> dict[str, Any] | None:
    """None for the echo of a prompt that the stream already has."""
    state = sink.state
    record = {NAMES.get(name, name): value for name, value in streamed.items()}
    record["timestamp"] = streamed.get("timestamp") or streamed.get("_audit_timestamp")
    if cwd := text_of(record.get("cwd")):
        state.cwd = label(cwd)
    if record.get("type") != "user":
        return record
    # The app logs what it sends, and need not use the client's id of the session for that.
    if "_audit_timestamp" in record and state.session:
        record["sessionId"] = state.session
    content = object_of(record.get("message")).get("content")
    blocks = content if type(content) is list else [{"text": content}]
    if text := "".join(text_of(object_of(block).get("text")) or "" for block in blocks):
        sent = str(digest(text_of(record["sessionId"]), text))
        if not record.get("isReplay"):
            remember(state.unechoed, sent, True)
        elif state.unechoed.pop(sent, False):
            return None
    return record
