"""What kind of thing a tool call is, and how it ended."""

import re
from functools import lru_cache
from typing import Any

from etl.read.claude_code.authors import without_wrappers
from etl.read.values import object_of, text_of

KINDS = {
    "shell": ("Bash", "PowerShell"),
    "read": ("Read", "NotebookRead"),
    "edit": ("Edit", "MultiEdit", "NotebookEdit"),
    "write": ("Write",),
    "search": ("Grep", "Glob", "LS"),
    "web": ("WebFetch", "WebSearch"),
    "agent": ("Task", "Agent"),
    "todo": ("TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"),
    "plan": ("ExitPlanMode", "exit_plan_mode"),
    "question": ("AskUserQuestion",),
}
KIND_OF = {tool: kind for kind, tools in KINDS.items() for tool in tools}
# Editors that host the client offer its own tools again under an MCP name.
HOSTED_TOOLS = ("Bash", "Read", "Edit", "Write", "AskUserQuestion")

BULKY_FIELDS = frozenset(
    "stdout stderr content originalFile originalFileContents structuredPatch oldString newString edits file filePath"  # noqa: SIM905
    " filenames oldTodos newTodos prompt result results questions new_source original_file updated_file command".split()
)
SMALL_FIELD = 300

EXIT_CODE = re.compile(r"(?:Error: )?Exit code:? (-?\d{1,9})\b")
REFUSAL = re.compile(
    r"(?:<tool_use_error>)?(?:Error: )?(?:The user doesn't want to|User (?:rejected|refused|chose to stay)"
    r"|Tool use was rejected|Claude requested permissions"
    r"|Permission (?:for this|to use) |This command requires approval|Blocked: "
    r"|This Bash command contains multiple operations|PreToolUse:\S+ hook|\S+ operation blocked by hook"
    r"|Hook PreToolUse|.{0,200} following parts? requires? approval|.{0,200} was blocked\. For security)"
)
FEEDBACK = re.compile(r"(?:the user said|reason for the rejection):\s*")
# The editor extension gives what a person typed in refusal as the whole error, with no mark.
SPOKEN = re.compile(r"\?$|(?:^|\s)(?:I|[Ww]e|[Ll]et's) [a-z]")
CLIENTS_OWN_FEEDBACK = "The user wants to clarify these questions"
LAUNCHED = re.compile(r"Command (?:running in|was manually backgrounded|did not complete).{0,200}?ID: (\w+)")


@lru_cache(maxsize=1024)
def kind_of(tool: str) -> str:
    if tool.startswith("mcp__"):
        name = tool.rpartition("__")[2]
        return KIND_OF[name] if name in HOSTED_TOOLS else "mcp"
    return KIND_OF.get(tool, "other")


def output_text(content: Any) -> str:
    if type(content) is list:
        content = "\n".join(
            text for block in content if (text := text_of(block) or text_of(object_of(block).get("text")))
        )
    if type(content) is not str:
        return ""
    return without_wrappers(content).rstrip() if "<system-reminder>" in content else content


def outcome_of(block: dict[str, Any], text: str, envelope: dict[str, Any], details: dict[str, Any]) -> str:
    """Failure needs a structured signal: output that merely mentions an error is still ok."""
    if text.startswith("[Request interrupted") or details.get("interrupted") is True:
        return "interrupted"
    if envelope.get("toolDenialKind"):
        return "interrupted" if envelope["toolDenialKind"] in ("interrupted", "cancelled") else "denied"
    if block.get("is_error"):
        if REFUSAL.match(text):
            return "denied"
        return "interrupted" if "[Request interrupted" in text[:80] or text == "Interrupted by user" else "error"
    if text.startswith("The user doesn't want to proceed"):
        return "denied"
    return "pending" if background_id(text, details) else "ok"


def is_spoken_refusal(text: str, kind: str | None, version: str | None) -> bool:
    """Clients from 2.0 on mark a command's own failure with its exit code, and a tool's with a tag."""
    is_marked = text.startswith(("<", "Exit code", "Error")) or (version or "1.").startswith("1.")
    is_plain = kind in ("shell", "edit", "write", "plan") and len(text) < 1000 and "\n" not in text
    return is_plain and not is_marked and bool(SPOKEN.search(text))


def background_id(text: str, details: dict[str, Any]) -> str | None:
    """The id under which a call goes on after its result."""
    if details.get("status") == "async_launched":
        return text_of(details.get("agentId"))
    if named := text_of(details.get("backgroundTaskId")):
        return named
    return found[1] if text.startswith("Command ") and (found := LAUNCHED.match(text)) else None


def exit_code_of(text: str) -> int | None:
    return int(found[1]) if (found := EXIT_CODE.match(text)) else None


def late_outcome(status: Any, exit_code: int | None) -> str | None:
    if status == "completed":
        return "error" if exit_code else "ok"
    return {"failed": "error", "killed": "interrupted", "stopped": "interrupted"}.get(str(status))


def feedback_in(text: str, envelope: dict[str, Any]) -> str | None:
    """What a person typed when refusing a call."""
    if said := text_of(envelope.get("userFeedback")):
        return said
    found = FEEDBACK.search(text, 0, 400)
    said = text[found.end() :].partition("\n\nNote: The user's next message")[0].strip() if found else ""
    return None if said.startswith(CLIENTS_OWN_FEEDBACK) else said or None


def answers_in(text: str, details: dict[str, Any]) -> list[tuple[str, str]]:
    """The questions that a person answered, with the answers and any note that they added."""
    answers = object_of(details.get("answers"))
    if not answers and text.startswith(("User has answered", "Your questions have been answered")):
        answers = dict(re.findall(r'"([^"]+)"="(.*?)"(?=, "|\. |\.?$| user notes| selected)', text[:20_000], re.DOTALL))
    found = []
    for question, answer in answers.items():
        words = ", ".join(map(str, answer)) if type(answer) is list else text_of(answer)
        notes = text_of(object_of(object_of(details.get("annotations")).get(question)).get("notes"))
        if said := "\n".join(dict.fromkeys(filter(None, (words, notes)))):
            found.append((question, said))
    return found


def small_fields(details: dict[str, Any], kind: str | None) -> dict[str, Any]:
    """The client's structured result, less its second copy of the output and of whole files."""
    kept = {
        key: value
        for key, value in details.items()
        if value
        and key not in BULKY_FIELDS
        and (type(value) in (bool, int, float) or len(value if type(value) is str else str(value)) <= SMALL_FIELD)
    }
    if kind == "plan" and text_of(details.get("plan")):
        kept["plan"] = details["plan"]
    return kept
