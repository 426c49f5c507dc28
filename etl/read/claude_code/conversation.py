"""The records that hold the conversation: what the agent said and called, and what came back."""

import re
from typing import Any

from etl.config import APP
from etl.read.claude_code import tools
from etl.read.claude_code.authors import classify, tagged
from etl.read.claude_code.sink import ClaudeSink
from etl.read.claude_code.usage import (
    Counts,
    chain_of,
    counts_of,
    fallback_model,
    raw_usage,
    readable_counts,
    side_iterations,
)
from etl.read.sink import MAIN, NOTIFIED, OWN_RESULT, PENDING, POLLED, label
from etl.read.state import remember
from etl.read.values import clean_json, count_of, digest, hex_of, object_of, text_of

SILENT_BLOCKS = ("image", "document", "redacted_thinking", "server_tool_use", "tool_reference", "fallback")
BEADS_COMMAND = re.compile(r"(?:^|[\s;&|(])bd ")
NOTIFIED_EXIT_CODE = re.compile(r"exit code (\d{1,9})")


def blocks_of(sink: ClaudeSink, content: Any) -> list[dict[str, Any]]:
    if type(content) is str:
        return [{"type": "text", "text": content}]
    if type(content) is dict and "type" in content:
        return [content]
    if type(content) is not list:
        sink.issue("bad_record", "the message has no readable content")
        return []
    return [block if type(block) is dict else {"type": "text", "text": block} for block in content]


def read_assistant(sink: ClaudeSink, record: dict[str, Any]) -> None:
    message = object_of(record.get("message"))
    is_synthetic = message.get("model") == "<synthetic>" or record.get("isApiErrorMessage") is True
    usage = object_of(message.get("usage"))
    key = read_usage(sink, message, usage, record.get("requestId")) if usage and not is_synthetic else None
    author = "agent" if sink.thread == MAIN else "subagent"
    for block in blocks_of(sink, message.get("content")):
        kind = block.get("type")
        if kind == "tool_use":
            _read_call(sink, block, key)
        elif kind == "text" or kind == "thinking":
            text = text_of(block.get(kind))
            if not text or text.isspace():
                continue
            if is_synthetic:
                sink.message("harness", "api_error" if record.get("isApiErrorMessage") else "injected", text)
            elif sink.thread.startswith(("acompact", "aprompt_suggestion")):
                sink.message("harness", "summary", text)
            else:
                sink.message(author, kind, text)
        elif kind not in SILENT_BLOCKS and not str(kind).endswith("_tool_result"):
            sink.unknown(f"block/{kind}")


def read_usage(
    sink: ClaudeSink, message: dict[str, Any], usage: dict[str, Any], request_id: Any, kind: str = "message"
) -> str:
    """Emit one observation of a response's usage, and return the response's key."""
    request_id, stop_reason = text_of(request_id), text_of(message.get("stop_reason"))
    # The lines of one response mostly repeat its usage, and a repeat says nothing new.
    if request_id:
        key = f"{message.get('id')} {request_id}"
        if (sink.thread_key, key, usage, stop_reason) == sink.last_usage:
            return key
    try:
        counts = counts_of(usage)
    except ValueError:
        counts = readable_counts(usage)
        sink.issue("bad_count", "a token count is not a number; it counts as 0")
    record_id = "" if request_id else text_of(sink.record.get("uuid")) or hex_of(sink.likeness("usage", counts))
    api_id = text_of(message.get("id")) or request_id or record_id
    if request_id:
        key = f"{api_id} {request_id}"
    else:
        chain = chain_of(sink.state.chains.get(sink.thread_key), api_id, counts, record_id, stop_reason is not None)
        remember(sink.state.chains, sink.thread_key, chain)
        key = f"{api_id} {chain[2]}"
    model, cost = text_of(message.get("model")), sink.record.get("costUSD")
    tiers = (text_of(usage.get("speed")), text_of(usage.get("inference_geo")), text_of(usage.get("service_tier")))
    searches = object_of(usage.get("server_tool_use")).get("web_search_requests")
    searches = count_of(searches) if type(searches) is int and 0 < searches < 10**6 else 0

    def emit(suffix: str, kind: str, model: str | None, counts: Counts, searches: int, *rest: Any) -> None:
        row = (0, key + suffix, api_id + suffix, bool(request_id), kind, model, *counts, searches, *tiers, stop_reason)
        sink.rows.usage.append((*sink.place, *row, *rest))

    observation = (sink.thread_key, key, usage, stop_reason)
    if observation != sink.last_usage:
        sink.last_usage = observation
        reported = float(cost) if type(cost) in (int, float) else None  # type: ignore[arg-type]
        emit("", kind, fallback_model(usage) or model, counts, searches, reported, raw_usage(usage))
        sink.occurrence(api_id)
    for number, side, iteration in side_iterations(usage) if usage.get("iterations") else ():
        if side:
            emit(
                f"#{number}", side, text_of(iteration.get("model")) or model, readable_counts(iteration), 0, None, None
            )
        else:
            sink.unknown(f"iteration/{iteration.get('type')}")
    return key


def _read_call(sink: ClaudeSink, block: dict[str, Any], response_key: str | None) -> None:
    tool, given = label(text_of(block.get("name")) or "unknown"), block.get("input")
    fields = object_of(given)
    stored = clean_json(given if given is not None else {})
    uuid = text_of(sink.record.get("uuid"))
    action_id = text_of(block.get("id")) or hex_of(digest(uuid, sink.block) if uuid else sink.likeness(tool, stored))
    kind = tools.kind_of(tool)
    path = text_of(fields.get("file_path")) or text_of(fields.get("notebook_path"))
    if kind in ("read", "edit", "write"):
        path = path or text_of(fields.get("abs_path")) or text_of(fields.get("path"))
    is_beads = kind == "shell" and BEADS_COMMAND.search(text_of(fields.get("command")) or "")
    remember(sink.state.open_calls, action_id, "beads" if is_beads else kind)
    sink.call(action_id, tool, kind, stored, path, response_key if tool == "WebSearch" else None)


def read_user(sink: ClaudeSink, record: dict[str, Any]) -> None:
    texts = []
    for block in blocks_of(sink, object_of(record.get("message")).get("content", text_of(record.get("message")))):
        kind = block.get("type")
        if kind == "tool_result":
            _read_result(sink, record, block)
        elif kind == "text":
            texts.append(text_of(block.get("text")) or "")
        elif kind not in SILENT_BLOCKS:
            sink.unknown(f"block/{kind}")
    if texts:
        sink.state.chains.pop(sink.thread_key, None)
        read_typed(sink, texts, record)
    elif chain := sink.state.chains.get(sink.thread_key):
        chain[4] = True


def read_typed(sink: ClaudeSink, texts: list[str], envelope: dict[str, Any], kind: str = "prompt") -> None:
    """Text in the user's role. The blocks that a person typed in one record are one message."""
    typed = []
    for text in texts:
        piece = classify(text, envelope, is_subagent=sink.thread != MAIN and kind == "prompt", kind=kind)
        is_injected = piece is None or piece[1] == "injected"
        if APP in text and (is_injected or (piece and APP not in piece[2])):
            sink.event("briefed", {})
            if is_injected:
                continue
        if piece and piece[:2] == ("human", kind):
            typed.append(piece[2])
        elif piece:
            sink.message(*piece)
            if piece[1] == "notification":
                _read_notification(sink, piece[2])
    if typed:
        sink.message("human", kind, "\n\n".join(typed))


def _read_result(sink: ClaudeSink, record: dict[str, Any], block: dict[str, Any]) -> None:
    open_calls = sink.state.open_calls
    action_id = text_of(block.get("tool_use_id")) or next(iter(open_calls), None)
    if action_id is None:
        sink.issue("bad_record", "a tool result names no call")
        return
    kind = open_calls.pop(action_id, None)
    details = object_of(record.get("toolUseResult"))
    text = tools.output_text(block.get("content"))
    if not text and kind == "shell":
        text = "\n".join(filter(None, (text_of(details.get("stdout")), text_of(details.get("stderr")))))
    outcome = tools.outcome_of(block, text, record, details)
    said = tools.feedback_in(text, record) if outcome == "denied" else None
    if outcome == "error" and tools.is_spoken_refusal(text, kind, sink.state.version):
        outcome, said = "denied", text
    exit_code = tools.exit_code_of(text) if outcome == "error" else None
    standing = PENDING if outcome == "pending" else OWN_RESULT
    fields = tools.small_fields(details, kind)
    searches = fields["searchCount"] if type(fields.get("searchCount")) is int else None
    sink.result(action_id, kind, standing, outcome, text, exit_code, fields, searches)

    if outcome == "pending":
        remember(sink.state.background, tools.background_id(text, details) or "", action_id)
    elif said:
        sink.message("human", "rejection", said, action_id)
    elif outcome == "ok" and (kind == "question" or "answers" in details):
        for question, answer in tools.answers_in(text, details):
            sink.message("human", "answer", answer, action_id, question)
    elif kind == "other":
        _read_poll(sink, object_of(details.get("task")) or details)
    if thread := text_of(details.get("agentId")):
        sink.event("agent", {"thread": thread, "action_id": action_id})


def _read_poll(sink: ClaudeSink, task: dict[str, Any]) -> None:
    """TaskOutput and BashOutput report how a background call ended."""
    action_id = sink.state.background.get(text_of(task.get("task_id")) or text_of(task.get("shellId")) or "?")
    exit_code = task.get("exitCode") if type(task.get("exitCode")) is int and abs(task["exitCode"]) < 10**9 else None
    if action_id and (outcome := tools.late_outcome(task.get("status"), exit_code)):
        text = "\n".join(filter(None, (text_of(task.get(name)) for name in ("output", "stdout", "stderr"))))
        sink.result(action_id, "shell", POLLED, outcome, text, exit_code, {"isBackground": True})


def _read_notification(sink: ClaudeSink, text: str) -> None:
    task_id = tagged(text, "task-id") or tagged(text, "shell-id") or "?"
    action_id = sink.state.background.get(task_id) or tagged(text, "tool-use-id")
    summary = tagged(text, "summary") or ""
    exit_code = int(found[1]) if (found := NOTIFIED_EXIT_CODE.search(summary)) else None
    if action_id and (outcome := tools.late_outcome(tagged(text, "status"), exit_code)):
        said = tagged(text, "result") or summary
        sink.result(action_id, "agent", NOTIFIED, outcome, said, exit_code, {"isBackground": True})
