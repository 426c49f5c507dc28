import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.parse.beads.commands import read_call
from etl.parse.beads.tools import read_tool
from etl.parse.git.calls import Call, Command
from etl.parse.git.commits import commits, messages
from etl.parse.git.remote import pull_requests, pushes
from etl.parse.work import Mark, Step, split


def call(*commands, output="", outcome="ok", stdin=None):
    parsed = [Command(at, words[0], list(words[1:]), stdin) for at, words in enumerate(map(str.split, commands))]
    return Call("a1", "s1", 1, None, outcome, output, "main", None, parsed)


def events(*commands, **result):
    return [(event.bead, event.event) for event in read_call(call(*commands, **result))[0]]


def test_messages_come_from_clusters_paragraphs_and_standard_input():
    asked = messages(call("git -C x commit -qam One -mTwo --trailer Task-Id=a-1", "git commit -F -", stdin="Three\n"))
    assert [one.message for one in asked] == ["One\n\nTwo\n\nTask-Id: a-1", "Three"]


def test_a_refusal_behind_a_pipe_is_no_commit():
    assert commits([call("git commit -m One", output="husky - pre-commit script failed (code 1)")]) == []


def test_each_commit_of_a_call_keeps_its_own_trailer():
    asked = call(
        "git commit -m One --trailer Task-Id:a-1", "git commit -m Two", output="[x 1111111] One\n[x 2222222] Two"
    )
    assert [(commit.hash, commit.task) for commit in commits([asked])] == [("1111111", "a-1"), ("2222222", None)]


def test_only_the_beads_that_closed_count():
    output = "✓ Closed a-1: Closed\nError closing a-2: blocked by a-3"
    assert events("bd close a-1 a-2", output=output) == [("a-1", "closed")]


def test_each_creation_gets_its_own_id_and_title():
    _, details = read_call(call("bd create One", "bd create Two", output="✓ Created issue: a-1\n✓ Created issue: a-2"))
    assert [(one.bead, one.title) for one in details] == [("a-1", "One"), ("a-2", "Two")]


def test_json_output_gives_ids():
    printed = json.dumps([{"id": "my-app-x1.2", "status": "in_progress"}], indent=2)
    assert events("bd update $ID --claim --json", output=f"Note: no daemon\n{printed}") == [("my-app-x1.2", "claimed")]


def test_the_older_form_of_show():
    shown = "a-1: Trim\nStatus: open\nType: bug\n\nDescription:\nSpaces stay."
    shown += "\n## Done when\nNone do.\n\nBlocks (1):\n  ← a-2"
    (details,) = read_call(call("bd show a-1", output=shown))[1]
    assert (details.title, details.type, details.acceptance_criteria) == ("Trim", "bug", "None do.")


def walk(story):
    """Words are steps: `?` a request, `e` an edit, `.` anything else, `+a` a claim, `-a` a close, `~a` a look."""
    steps, marks = [], []
    for at, word in enumerate(story.split()):
        kinds = ["request"] if word == "?" else ["response", "edit" if word == "e" else ""]
        steps += [Step(2 * at + offset, "main", kind, None) for offset, kind in enumerate(kinds)]
        if event := {"+": "claimed", "-": "closed", "~": "viewed", "^": "updated"}.get(word[0]):
            marks += [Mark(2 * at + 1, "main", event, name) for name in word[1:].split(",")]
    spans = list(split(steps, marks))
    return spans, [
        next(span[2] for span in spans if span[0] <= 2 * at <= span[1]) or "_" for at in range(len(story.split()))
    ]


@pytest.mark.parametrize(
    ("story", "owners"),
    [
        ("? e ? . +a e -a . ? e", "_ _ a a a a a a _ _"),
        ("? +a e -a e ~b +b e -b", "a a a a a b b b b"),
        ("? +a +b e -a e -b", "a a b a a b b"),
        ("? +a e +b e -b ? e -a", "a a a b b b a a a"),
        ("? +a e -x e ? e", "a a a a a a a"),
        ("? . ? e ? -a", "_ _ a a a a"),
        ("? +p ~p.1 e -p.1 e -p.2", "p p p.1 p.1 p.1 p.2 p.2"),
        ("? e ^a ? ^b ^c", "a a a _ _ _"),
    ],
)
def test_work_goes_to_the_bead_in_hand(story, owners):
    assert walk(story)[1] == owners.split()


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["main", "main", "x", "y"]),
            st.sampled_from(["request", "response", "edit"]),
            st.sampled_from([None, "main", "one", "two"]),
            st.sampled_from(["", "claimed", "closed", "committed", "updated", "commit", "pull_request", "launch"]),
            st.sampled_from(["a", "a.1", "x", "y", "#1"]),
        ),
        min_size=1,
    )
)
def test_spans_cover_a_session_without_overlap(story):
    steps = [Step(seq, *row[:3]) for seq, row in enumerate(story)]
    spans = list(split(steps, [Mark(seq, row[0], *row[3:]) for seq, row in enumerate(story) if row[3]]))
    assert all(sum(first <= step.seq <= last for first, last, _, _ in spans) == 1 for step in steps)


WORDS = "commit push close create update show comments add pr merge -m -F - -- -C --json --claim --id"
WORDS += " a-1 a-1.2 $X HEAD :x 7"
LINES = ["[main 1234567] x", " 1 file changed", "1234567 x", "✓ Closed a-1", "✓ Created issue: a-2", "{", "[", "To x"]
LINES += [
    '{"id": "a-1", "title": "\\ud800", "dependencies": [1]}',
    "○ a-1 · T   [● P1]",
    "PARENT",
    "https://x.y/a/pull/7",
]
word = st.sampled_from(WORDS.split()) | st.text(max_size=4)
anything = st.recursive(st.none() | st.booleans() | word, lambda inner: st.lists(inner, max_size=2), max_leaves=3)


@given(
    st.lists(st.tuples(st.sampled_from(["git", "gh", "bd"]), st.lists(word, max_size=5)), max_size=3),
    st.lists(st.sampled_from(LINES) | st.text(max_size=9)).map("\n".join),
    st.dictionaries(st.sampled_from(["bead_id", "success", "status", "files_touched", "evaluation", "type"]), anything),
)
def test_any_call_gives_rows_that_the_store_accepts(commands, output, arguments):
    any_call = call(output=output)._replace(commands=[Command(at, *one, None) for at, one in enumerate(commands)])
    found = [commits([any_call]), [*pushes(any_call)], [*pull_requests([any_call])], read_call(any_call)]
    found.append(read_tool("swarm_complete", json.dumps(arguments), output))
    assert json.dumps(found, ensure_ascii=False).encode()
