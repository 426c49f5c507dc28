"""The failed tests in a runner's output, each with what it said, by rules/tables/runners.toml."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from etl.parse.output.lines import Lines, with_details
from etl.parse.output.runners import summaries
from etl.parse.signatures import DETAIL, MAX_SIGNATURES, STEP, Failure, same_message, same_test, short_path, signed
from etl.tables import pattern, table

_MOST_VALUES = 3
_MOST_TESTS = 20 * MAX_SIGNATURES


class _Title(NamedTuple):
    first: int
    last: int
    test: str
    message: str
    has_failed: bool


def failed_tests(lines: Lines) -> list[Failure]:
    text = "\n".join(lines.bare)
    starts = list(accumulate((len(line) + 1 for line in lines.bare), initial=0))
    known = table("runners")
    found: list[Failure] = []
    for runner in known:
        if any(cue in text for cue in known[runner].get("title_cues", ())):
            for failure in _titled(runner, lines, sorted(_titles(runner, text, starts))):
                _merge(found, failure)
    if found:
        return found
    # A filter has cut the titles off. What is left of the last failure may still tell it from others.
    failing = [each.runner for each in summaries(text, is_test_command=False) if each.result == "fail"]
    failing += [runner for runner in known if "frame_cue" in known[runner] and known[runner]["frame_cue"] in text]
    left = (_read(runner, lines, None, 0, len(lines.bare)) for runner in failing if "message" in known[runner])
    return [failure for failure in left if failure][:1]


@cache
def _compiled(expression: str) -> re.Pattern[str]:
    return re.compile(f"^(?:{expression})", re.MULTILINE)


def _titles(runner: str, text: str, starts: list[int]) -> Iterator[_Title]:
    for key in ("titles", "mentions"):
        for expression in table("runners")[runner].get(key, ()):
            for found in _compiled(expression).finditer(text):
                named = found.groupdict("")
                suites = named.get("suite", "").split(".")
                steps = [short_path(named.get("file", "")), *suites, named.get("test", "")]
                test = re.sub(r"::| › |\n", STEP, STEP.join(filter(None, steps)))
                first, last = (bisect_right(starts, at) - 1 for at in (found.start(), found.end()))
                yield _Title(first, last, test, named.get("message", ""), key == "titles")


def _titled(runner: str, lines: Lines, titles: list[_Title]) -> Iterator[Failure]:
    failed = {title.test: title for title in reversed(titles) if title.has_failed}
    wanted = [number for number, title in enumerate(titles) if title.test in failed]
    for number in wanted[:_MOST_TESTS]:
        title = titles[number]
        if table("runners")[runner].get("title_follows"):
            start, end = titles[number - 1].last + 1 if number else 0, title.first
        else:
            start, end = title.last + 1, titles[number + 1].first if number + 1 < len(titles) else len(lines.bare)
        if failure := _read(runner, lines, title if title.has_failed else failed[title.test], start, end):
            yield failure


def _read(runner: str, lines: Lines, title: _Title | None, start: int, end: int) -> Failure | None:
    """The failure that the lines from `start` to `end` tell of."""
    known: dict[str, Any] = table("runners")[runner]
    heading = " ".join(lines.printed[title.first : title.last + 1]) if title else ""
    test = title.test if title else ""
    if title and title.message:
        return signed(heading, title.message, test, runner)
    if title and "end" in known:
        end = next((at for at in range(start, end) if _compiled(known["end"]).match(lines.bare[at])), end)
    body = "\n".join(lines.bare[start:end])
    found = _compiled(known["message"]).finditer(body) if "message" in known else ()
    said = [each for each in found if each["message"] is not None]
    said = [each for each in said if _compiled(known.get("rather", "")).match(each["message"])] or said
    message, after = "", 0
    if said:
        chosen = said[-1 if known.get("last_message") or not title else 0]
        after = chosen.end("message")
        message = with_details(chosen["message"].strip(), lines.bare, start + body.count("\n", 0, after) + 1, end)
    frame = pattern("errors", "test_frame").search(body, after)
    values = pattern("errors", "test_values").findall(body, after, frame.start()) if frame else []
    place = DETAIL.join([short_path(frame[frame.lastindex or 0]), *values[::-1][:_MOST_VALUES]]) if frame else ""
    # A bare list of results names tests without their suite, so the file is added only beside a message.
    if test and "file" in known and (said or known.get("file_follows")):
        near = lines.bare[start:] if known.get("file_follows") else lines.bare[:start][::-1]
        file = next(filter(None, map(_compiled(known["file"]).match, near)), None)
        if file and short_path(file["file"]) != test:
            test = short_path(file["file"]) + STEP + test
    line = " - ".join(filter(None, [re.sub(r"^[-_]{4,} | [-_─]{4,}$|:$", "", heading), message]))
    return signed(line or place, message, test, runner, place)


def _merge(found: list[Failure], new: Failure) -> None:
    """Runners tell of a failure several times: as it happens, in full, and in a closing list."""
    for number, old in enumerate(found):
        if same_test(old.subject, new.subject) and same_message(old.message, new.message):
            fuller = max(old, new, key=lambda failure: len(failure.message.removesuffix("...")))
            subject = max(old.subject, new.subject, key=len)
            line = new.line if new.message == fuller.message else old.line
            signature = fuller.signature.replace(f"FAIL {fuller.subject}", f"FAIL {subject}", 1)
            found[number] = Failure(signature, line, fuller.message, subject, fuller.runner, old.place or new.place)
            return
    found.append(new)
