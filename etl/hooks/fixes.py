"""What a hook tells an agent whose tool has failed."""

import re
from pathlib import Path

from etl.hooks import index
from etl.hooks.marking import day, marked
from etl.store.paths import StorePaths

_TELLING_WORDS = 3


def proven_fix(paths: StorePaths, cwd: Path, error: str) -> str:
    """The latest proven fix of this error in this project, or nothing."""
    fixes = index.load(paths, cwd, "fixes")["fixes"]
    if not fixes:
        return ""
    from etl.parse.signatures import signatures

    for signature, line in signatures(error):
        # "assert <n> == <n>" is the signature of many an error, so only the very same line is taken for it.
        is_vague = "<" in signature and len(re.findall(r"(?<![<\w])[^\W\d]{2,}", signature)) < _TELLING_WORDS
        if same := [fix for fix in fixes if fix["signature"] == signature and (not is_vague or fix["error"] == line)]:
            fix = max(same, key=lambda fix: fix["epoch"])
            return marked(
                [
                    f"This error was fixed before, on {day(fix)}: {fix['error']}",
                    f"The change: {fix['change']}",
                    f"The proof: `{fix['command']}` failed before it and passed after it.",
                    "`etl fix`, given the error text, shows the diff.",
                ]
            )
    return ""
