"""How a call ended, read from any of the forms that Codex's versions give a tool's output."""

import re
from typing import Any, NamedTuple

from etl.read.values import json_of, object_of, objects_of, text_of

HEADER = re.compile(
    r"(?s)(?:Command: .*?\n(?=Chunk ID: ))?(?:Chunk ID: \w+\n)?(?:Exit code: (-?\d{1,10})\n)?Wall time: [^\n]*\n"
    r"(?:Process exited with code (-?\d{1,10})\n|Process running with session ID (\d+)\n)?"
    r"(?:(?:Original token count|Total output lines): \d+\n)*Output:\n?"
)
SCRIPT = re.compile(
    r"Script (completed|failed|terminated|running with cell ID (\S+))\n(?:Wall time[^\n]*\n)?Output:\n?"
)
REFUSAL = re.compile(
    r"(?s)(?:Script error:\n)?(?:\w+ failed.*?Rejected\(|(?:exec command |patch )?rejected by user"
    r"|patch rejected: writing|approval policy is |This action was rejected|user (?:rejected|cancelled) MCP"
    r"|`[^\n]*` rejected: |(?:Command|Tool call) blocked by PreToolUse)"
)
INTERRUPTION = re.compile(r"(?:Wall time: [^\n]*\n)?aborted(?: by user|$)")
FAILURE = re.compile(
    r"Script error:|(?:\w+|apply_patch verification|collab \w+) failed\b|failed (?:to|in) |patch rejected"
    r"|unsupported (?:custom tool )?call|execution error|tool call error|unable to locate image|err: "
)


class Ending(NamedTuple):
    outcome: str
    text: str
    exit_code: int | None = None
    process: str | None = None  # the id of a command that is still running


def texts_of(content: Any) -> list[str]:
    if type(content) is dict:
        content = content.get("content")
    if type(content) is str:
        return [content]
    return [block["text"] for block in objects_of(content) if type(block.get("text")) is str]


def ending_of(text: str) -> Ending:
    if found := HEADER.match(text):
        rest, code = text[found.end() :], found[1] or found[2]
        return Ending("pending" if found[3] else "ok", rest, int(code) if code else None, found[3])
    if text.startswith("{") and (ending := _structured(json_of(text))):
        return ending
    for pattern, outcome in ((REFUSAL, "denied"), (INTERRUPTION, "interrupted"), (FAILURE, "error")):
        if pattern.match(text):
            return Ending(outcome, text.removeprefix("Script error:\n"))
    return Ending("ok", text)


def _structured(value: Any) -> Ending | None:
    fields = object_of(value)
    if type(output := fields.get("output")) is not str:
        return None
    code = fields.get("exit_code", object_of(fields.get("metadata")).get("exit_code"))
    if type(code) is not int and (process := fields.get("session_id")):
        return Ending("pending", output, None, str(process))
    return Ending("ok", output, code if type(code) is int else None)


def script_endings(texts: list[str], sites: int) -> list[Ending]:
    """What a script printed, shared out among its calls. Where that cannot be done, the last call has it all."""
    texts = [text for text in texts if not text.startswith("Warning: truncated output") or text.count("\n") > 3]
    values: list[Any] = [json_of(text) if text.startswith(("{", "[")) else None for text in texts]
    if len(texts) == 1 < sites and type(values[0]) in (dict, list) and not _structured(values[0]):
        values = list(values[0].values() if type(values[0]) is dict else values[0])
        if len(values) == sites and all(type(value) is str or _structured(value) for value in values):
            return [_structured(value) or Ending("ok", text_of(value) or "") for value in values]
    elif len(texts) == sites:
        return [_structured(value) or Ending("ok", text) for value, text in zip(values, texts, strict=True)]
    return [*[Ending("ok", "")] * (sites - 1), Ending("ok", "\n".join(texts))]
