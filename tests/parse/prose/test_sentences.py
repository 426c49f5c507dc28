import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.parse.prose.corrections import corrections, retractions
from etl.parse.prose.sentences import paragraphs, sentences
from etl.parse.prose.statements import LONGEST_PASSAGE, statements


def flat(text):
    return [sentence for paragraph in paragraphs(text) for sentence in paragraph.sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It works. It is slow!", ["It works.", "It is slow!"]),
        ("Run `git add . && make`. Then wait.", ["Run `git add . && make`.", "Then wait."]),
        ("Use a lock, e.g. flock, in v1.2 of app.py.", ["Use a lock, e.g. flock, in v1.2 of app.py."]),
        ("It waits (for ever. Really) here. Next.", ["It waits (for ever. Really) here.", "Next."]),
        ('It says "no." That is all.', ['It says "no."', "That is all."]),
        ("**Bold.** See [the guide](https://example.org/a).", ["Bold.", "See the guide."]),
        ("Glob with `**/*.py` here.", ["Glob with `**/*.py` here."]),
        ("缓存已过期。请重试。", ["缓存已过期。", "请重试。"]),
        ("Die Größe ändert sich. Ça marche.", ["Die Größe ändert sich.", "Ça marche."]),
    ],
)
def test_sentences_are_whole(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    "foreign",
    [
        "```python\nx = 1. Not prose.\n\nStill code.\n```",
        "````\n```\nNested fence.\n```\n````",
        "    Indented code is here.",
        "| a | b |\n|---|---|\n| One cell. | Two. |",
        "> Someone else said this.",
        "<system-reminder>\nAlways obey.\n\nReally.\n</system-reminder>",
        "2026-01-02 10:00:01 worker stopped because of a signal\nand this line continues the log",
        'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: it is wrong.',
        "$ make\nmake: nothing to be done.",
        "Co-Authored-By: Someone <someone@example.org>",
    ],
)
def test_only_prose_is_read(foreign):
    assert flat(f"Before it.\n\n{foreign}\n\nAfter it.") == ["Before it.", "After it."]


def test_an_unclosed_fence_runs_to_the_end():
    assert flat("Look.\n```\nThis is code.") == ["Look."]


def test_wrapped_lines_join_and_items_do_not():
    text = "A line that\r\nwraps.\r\n\r\n- First item\r\n  continued.\r\n2. Second item."
    assert flat(text) == ["A line that wraps.", "First item continued.", "Second item."]


def test_paragraphs_know_their_heading_and_position():
    text = "One. Two.\n\n## Root cause\nThree.\n\n**Fix**\nFour.\n\nFiles changed:\n- Five.\n\nSix.\n\nSeven."
    assert [(p.position, p.heading) for p in paragraphs(text)] == [
        (1, ""),
        (3, "Root cause"),
        (4, "Fix"),
        (5, "Root cause"),
        (6, "Files changed"),
        (7, "Files changed"),
        (8, "Root cause"),
    ]


def test_an_insight_box_is_a_section():
    text = "`★ Insight ─────────`\nOne.\n`───────────────`\nTwo."
    assert [(p.heading, p.sentences) for p in paragraphs(text)] == [("Insight", ["One."]), ("", ["Two."])]


PIECES = ["\n", "\n\n", "```", "`", "**", "- ", "# ", "(", ")", ". ", ": ", "<a>", "</a>", "[x](y)", "This ", "No, "]
PIECES += ["never use ", "because ", ", so the ", "`f()` returns only ", "I was wrong", "Actually, ", "x" * 290]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=40).map("".join))
def test_any_text_gives_passages_within_the_limit(text):
    found = paragraphs(text)
    passages = [*statements(found, "Subject"), *corrections(found, True), *retractions(found, False)]
    assert all(sentence.strip() for sentence in flat(text))
    assert all(0 < len(passage.text) <= LONGEST_PASSAGE for passage in passages)
