"""Who wrote the text of a user-role record. Only about one in twelve is a person typing."""

import re
from typing import Any

from etl.read.claude_code.envelopes import Piece, is_left_open, opened, without_paste_tags
from etl.read.values import object_of, text_of

WRAPPER = re.compile(
    r"<(?<!`<)(system[-_]reminder|system[-_]instructions?|ide_[a-z_]+|local-command-caveat|[a-z-]+-hook"
    r"|uploaded_files|context(?= ref=))(?: [^<>]{0,500})?>"
)
HARNESS_OPENINGS = {
    "[Request interrupted by user": "interruption",
    "<task-notification": "notification",
    "<bash-notification": "notification",
    "<agent-notification": "notification",
    '{"task_id":': "notification",
    "<ci-monitor-event": "notification",
    "<local-command-std": "output",
    "<bash-std": "output",
    "This session is being continued from a previous conversation": "summary",
    "Caveat: The messages below were generated": "injected",
    "Base directory for this skill:": "injected",
    "Stop hook feedback:": "injected",
    "Operation stopped by hook:": "output",
    "Unknown skill: ": "output",
    "Unknown slash command: ": "output",
}
OPENINGS = tuple(HARNESS_OPENINGS)
ORIGINS = {"task-notification": "notification", "peer": "teammate", "coordinator": "teammate"}
TOOL_LOADED = "Tool loaded."  # It follows the result of a search for tools.
PLAN_HAND_OFF = "Implement the following plan:"


def without_wrappers(text: str) -> str:
    """The text less the spans that the client, an editor or a hook put around it."""
    kept, start, unclosed = [], 0, set()
    for opening in WRAPPER.finditer(text):
        if opening.start() < start or opening[1] in unclosed:
            continue
        end = text.find(f"</{opening[1]}>", opening.end())
        if end < 0:
            unclosed.add(opening[1])
            continue
        kept.append(text[start : opening.start()])
        start = end + len(opening[1]) + 3
    return "".join(kept) + text[start:]


def tagged(text: str, tag: str) -> str | None:
    start = text.find(f"<{tag}>")
    end = text.find(f"</{tag}>", start)
    return text[start + len(tag) + 2 : end].strip() if 0 <= start < end else None


def classify(text: str, envelope: dict[str, Any], *, is_subagent: bool, kind: str = "prompt") -> Piece | None:
    """The author, kind and own text of one text block; None when only wrappers were in it."""
    text = (without_wrappers(text) if "<" in text else text).strip()
    if not text:
        return None
    if envelope.get("isCompactSummary"):
        return "harness", "summary", text
    if text.startswith(OPENINGS):
        return "harness", next(kind for start, kind in HARNESS_OPENINGS.items() if text.startswith(start)), text
    if text == TOOL_LOADED:
        return "harness", "injected", text
    origin = envelope.get("origin")
    origin = text_of(origin) or text_of(object_of(origin).get("kind"))
    is_injected = origin not in (None, "human") or envelope.get("isMeta") or envelope.get("promptSource") == "system"
    if (is_injected or not is_left_open(text)) and (piece := opened(text, kind)):
        return ("agent", "delegation", text) if is_subagent and piece[0] == "human" else piece
    if is_injected:
        return "harness", ORIGINS.get(origin or "", "injected"), text
    if not (text := without_paste_tags(text)):
        return None
    if is_subagent:
        return "agent", "delegation", text
    if text.startswith(PLAN_HAND_OFF):
        return "harness", "plan", text
    if text.startswith("<command-") and (name := tagged(text, "command-name")):
        return "human", "command", f"/{name.lstrip('/')} {tagged(text, 'command-args') or ''}".strip()
    if text.startswith("<bash-input>"):
        return "human", "shell", tagged(text, "bash-input") or text
    if text.startswith("<user-memory-input>"):
        return "human", kind, tagged(text, "user-memory-input") or text
    return "human", kind, text


def classify_again(author: str, kind: str, text: str, flags: dict[str, Any]) -> Piece | None:
    """Classify a stored message. One that was the client's stays so, since the mark that showed it was not stored."""
    envelope = flags | ({"isMeta": True} if author == "harness" else {})
    return classify(text, envelope, is_subagent=author == "agent", kind=kind if author == "human" else "prompt")
