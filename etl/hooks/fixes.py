"""What a hook tells an agent whose tool has failed. A wrong fix is worse than none."""

import re
from pathlib import Path

from etl.hooks import index
from etl.hooks.marking import day, marked
from etl.parse.signatures import Failure, likeness, needs_subject
from etl.parse.tables import pattern
from etl.store.paths import locate

_TELLING_WORDS = 3


def proven_fix(db: Path | None, cwd: Path, failures: list[Failure]) -> str:
    """The latest proven fix in this project of one of these failures, or nothing."""
    known = [
        (fix, Failure(fix["signature"], fix["error"], *(fix.get(part, "") for part in Failure._fields[2:])))
        for fix in index.load(locate(db), cwd, "fixes")["fixes"]
    ]
    for new in failures:
        if same := [(fix, old) for fix, old in known if _is_sure(new, old)]:
            fix, old = max(same, key=lambda pair: (pair[1].signature == new.signature, pair[0]["epoch"]))
            what = "This error" if new.message and old.message else "A failure of this test"
            return marked(
                [
                    f"{what} was fixed before, on {day(fix)}: {fix['error']}",
                    f"The change: {fix['change']}",
                    f"The proof: `{fix['command']}` failed before it and passed after it.",
                    "`etl fix`, given the error text, shows the diff.",
                ]
            )
    return ""


def _is_sure(new: Failure, old: Failure) -> bool:
    if (how := likeness(new, old)) != "signature":
        return how == "test"
    if needs_subject(new.message):
        # With no test or file to go by, only a value can tell "assert False" from the next.
        return bool(new.subject or new.place or re.search(r"[\d\"]", new.message))
    is_vague = "<" in new.signature and len(re.findall(r"(?<![<\w])[^\W\d]{2,}", new.signature)) < _TELLING_WORDS
    if is_vague or pattern("errors", "common").search(new.message):
        return new.line == old.line or (not is_vague and new.subject == old.subject != "")
    return True
