"""What sessions make of each other: merging, repetition, echoes, reversals and gaps."""

import pytest

from etl.engine.updates import rehearse
from etl.store.reading import rows
from tests.transcripts import Transcript

SAME = [
    ("FACT: The webhook signature covers the raw body, not the parsed JSON.",) * 2,
    (
        "LEARNED: The OAuth redirect URI must match exactly, including the trailing slash.",
        "LEARNED: OAuth redirect URIs have to match exactly (including trailing slash)",
    ),
    (
        "LEARNED: The importer needs the locale set before parsing prices.",
        "LEARNED: Before parsing prices, the importer requires the locale to be set explicitly.",
    ),
]
DIFFERENT = [
    ("FACT: The upload worker times out after 30 seconds.", "FACT: The upload worker times out after 90 seconds."),
    (
        "FACT: The staging database is restored from the nightly snapshot every Monday morning.",
        "FACT: The reporting database is restored from the nightly snapshot every Monday morning.",
    ),
    ("PATTERN: Run the seeder before the migrations.", "PATTERN: Run the migrations before the seeder."),
    ("DECISION: Use Redis for rate limits.", "DECISION: Use Postgres instead of Redis for the job queue."),
    ("FACT: 请求失败后重试三次", "FACT: 缓存每晚清空"),
]
REVERSED = [
    ("FACT: The tax client is thread safe.", "FACT: The tax client isn't thread safe."),
    (
        "PATTERN: Always mock the clock in billing tests.",
        "PATTERN: Never mock the clock in billing tests; it hides drift.",
    ),
    ("DECISION: Use pnpm instead of npm.", "DECISION: Use npm instead of pnpm."),
    (
        "DECISION: Use Redis for the job queue because it is already deployed.",
        "DECISION: Use Postgres instead of Redis for the job queue, because jobs were lost on restart.",
    ),
    ("DECISION: Use Redis for the job queue.", "DECISION: Use Postgres for the job queue."),
]
QUESTION = "Which approach?"
ERROR = "ConnectionError: the licence server refused the handshake"


def says(text):
    return lambda t: t.say(text)


def recalls_then_says(t):
    t.tool("mcp__transcript-facts__recall", {"query": "webhook"}, "...")
    t.say(SAME[0][0])


STORIES = {pair: [says(text) for text in pair] for pair in SAME + DIFFERENT + REVERSED} | {
    "back again": [says(text) for text in (*REVERSED[2], REVERSED[2][0])],
    "new answer": [lambda t, a=a: t.answer("Which queue should the mailer use?", a) for a in ("Redis", "Postgres")],
    "repeated": [lambda t: t.answer(QUESTION, "Hybrid")] * 2,
    "repeated in one session": [lambda t: [t.answer(QUESTION, "Hybrid") for _ in range(3)]],
    "echo": [says(SAME[0][0]), recalls_then_says],
    "gap": [lambda t: t.bash("./sync", ERROR, error=True)] * 3,
    "twice is no gap": [lambda t: t.bash("./sync", ERROR, error=True)] * 2,
}


def sessions():
    for number, story in enumerate(STORIES.values()):
        for day, steps in enumerate(story, start=1):
            transcript = Transcript(f"s{number}-{day}", cwd=f"/p{number}", start=f"2026-03-0{day}T09:00:00")
            transcript.prompt("Carry on")
            steps(transcript)
            yield transcript


def entries_of(transcripts):
    con = rehearse([record for transcript in transcripts for record in transcript.records])
    return rows(con, "select * from knowledge order by ts, key")


@pytest.fixture(scope="module")
def entries():
    return entries_of(sessions())


@pytest.fixture(scope="module")
def outcome(entries):
    def of(story, *fields):
        project = f"/p{list(STORIES).index(story)}"
        return [tuple(entry[field] for field in fields) for entry in entries if entry["project"] == project]

    return of


@pytest.mark.parametrize("pair", SAME)
def test_near_duplicates_are_one_entry(outcome, pair):
    assert outcome(pair, "content", "evidence_count", "session_count") == [(pair[0].split(": ", 1)[1], 2, 2)]


@pytest.mark.parametrize("pair", DIFFERENT)
def test_look_alikes_both_stand(outcome, pair):
    assert outcome(pair, "status") == [("active",), ("active",)]


@pytest.mark.parametrize("story", [*REVERSED, "new answer"])
def test_a_later_reversal_supersedes(outcome, story):
    assert outcome(story, "status") == [("superseded",), ("active",)]


def test_going_back_to_the_first_choice_revives_it(outcome):
    assert outcome("back again", "status") == [("active",), ("superseded",)]


def test_only_independent_sessions_promote_a_candidate(outcome):
    assert outcome("repeated", "status") == [("active",)]
    assert outcome("repeated in one session", "status") == [("candidate",)]


def test_an_echo_is_no_evidence(outcome):
    [(count, first, confirmed)] = outcome("echo", "session_count", "ts", "confirmed_at")
    assert (count, confirmed) == (1, first)


def test_an_error_that_keeps_recurring_is_a_gap(outcome):
    [(kind, status, content)] = outcome("gap", "kind", "status", "content")
    assert (kind, status) == ("gap", "candidate")
    assert ERROR in content
    assert outcome("twice is no gap", "key") == []


def test_the_order_of_sessions_changes_nothing(entries):
    assert entries_of(reversed(list(sessions()))) == entries
