"""Merge commits, for which git prints no hash and no subject."""

import re

from etl.parse.git.calls import Call, joined_message
from etl.tables import pattern

_NO_COMMIT = ("--abort", "--quit", "--continue", "--squash", "--no-commit", "--ff-only", "--rebase", "--help", "-h")
_DEFAULT_SUBJECT = re.compile(
    r"^Merge (?:remote-tracking branch|branch|tag|commit) ('[^']+')(?: of \S+)?(?: into \S+)?$"
)


def merge_messages(call: Call) -> list[str]:
    """The messages of the merges that made a commit: git says so, or --no-ff asked for one and nothing went wrong."""
    asked = []
    for _, _, given, stdin in call.git("merge", "pull"):
        if given.has(*_NO_COMMIT):
            continue
        parts = given.values("-m", "--message")
        if given.has("-F", "--file"):
            parts.append(stdin or "")
        source = given.operands[1:] if given.operands[0] == "merge" else given.operands[2:] or [call.branch or ""]
        default = f"Merge branch '{source[0]}'" if len(source) == 1 else ""
        asked.append((joined_message(parts) if parts else default, given.has("--no-ff")))
    made = len(re.findall("^Merge made by ", call.output, re.MULTILINE))
    forced = [message for message, is_forced in asked if is_forced]
    if made >= len(asked):
        return [message for message, _ in asked if message]
    if made >= len(forced) or (call.outcome == "ok" and not pattern("git", "errors", "not_merged").search(call.output)):
        made = len(forced)
    elif call.outcome == "ok":
        made = 0  # The call succeeded although a merge failed, and it does not say which.
    return [message for message in forced[:made] if message]


def as_asked(subject: str) -> str:
    """Git's own subject for a merge, cut to what the command shows. commit_makers.sql does the same."""
    return _DEFAULT_SUBJECT.sub(r"Merge branch \1", subject)
