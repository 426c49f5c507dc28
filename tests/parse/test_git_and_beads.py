import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.parse.arguments import read_arguments
from etl.parse.beads.commands import read_call
from etl.parse.beads.tools import read_tool
from etl.parse.git.calls import Call, Command
from etl.parse.git.commits import commits, messages
from etl.parse.git.remote import pull_requests, pushes
from etl.parse.work import Mark, Step, split


def call(*commands, output="", outcome="ok", stdin=None):
    split = enumerate(map(shlex.split, commands))
    parsed = [Command(at, program, read_arguments(program, args), stdin) for at, (program, *args) in split]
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


def told(*commands, **result):
    return [(one.bead, one.title, one.type) for one in read_call(call(*commands, **result))[1] if one.title]


def enveloped(data):
    return json.dumps({"data": data, "schema_version": 1}, indent=2)


DONE, NEXT = {"id": "a-1", "status": "closed"}, {"id": "a-2", "status": "open"}
CLOSED = "✓ Closed a-1 — Trim: Closed\n"
STEP = "\nNext ready in molecule:\n  a-2: Pad\n\n"


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("bd ready --claim -n 1 --sort oldest", "✓ Claimed issue: a-2 — Pad", "claimed a-2"),
        ("bd ready --claim", "\n○ No ready work to claim\n", ""),
        ("bd ready --claim --json", enveloped([{"id": "a-2", "status": "in_progress"}]), "claimed a-2"),
        ("bd ready --claim --json", "a-2\n", "claimed a-2"),
        ("bd ready --json", enveloped([{"id": "a-2", "status": "in_progress"}]), ""),
        (
            "bd close a-1 --claim-next",
            f"{CLOSED}✓ Auto-claimed next ready issue: a-2 — Pad (P1)",
            "closed a-1 claimed a-2",
        ),
        ("bd close a-1 --claim-next", f"{CLOSED}\n✨ No ready issues available to claim.", "closed a-1"),
        ("bd close --claim-next --json", json.dumps({"closed": [DONE], "claimed": NEXT}), "closed a-1 claimed a-2"),
        ("bd close --suggest-next --json", enveloped({"closed": [DONE], "unblocked": [NEXT]}), "closed a-1"),
        ("bd close a-1 --continue", f"{CLOSED}{STEP}→ Marked in_progress (use --no-auto)", "closed a-1 claimed a-2"),
        ("bd close a-1 --continue --no-auto", f"{CLOSED}{STEP}Start with: bd update a-2 --claim", "closed a-1"),
        (
            "bd close --continue --json",
            enveloped({"closed": [DONE], "continue": {"next_step": NEXT, "auto_advanced": True}}),
            "closed a-1 claimed a-2",
        ),
        ("bd close a-1", f"✓ Auto-closed completed molecule a-9 — All\n{CLOSED}", "closed a-1 closed a-9"),
        ("bd close -f a-1 a-2", "", "closed a-1 closed a-2"),
        ("bd close a-1 --reason-file why-not --comment a-3", "", "closed a-1"),
        ("bd done a-1 well-tested", "", "closed a-1"),
        ("bd -C my-app close a-1", "", "closed a-1"),
        ("bd update --directory my-app a-1 --claim", "", "claimed a-1"),
        ("bd duplicate a-1 --of a-2", "✓ Marked a-1 as duplicate of a-2 (closed)", "closed a-1"),
        ("bd note a-1 half-done", "✓ Note added to a-1 — Trim", "updated a-1"),
        ("bd todo add Trim", "Created a-1: Trim", "created a-1"),
        ("bd create Trim --json", enveloped({"id": "a-1"}), "created a-1"),
        ("bd create Trim --json", json.dumps({"id": "a-1", "schema_version": 1}), "created a-1"),
        (
            "bd create -f a.md",
            "✓ Created 2 issues from a.md:\n  a-1: A [P2, task]\n  a-2: B [P1, bug]",
            "created a-1 created a-2",
        ),
    ],
)
def test_the_forms_of_beads_1(command, output, expected):
    assert " ".join(f"{event} {bead}" for bead, event in events(command, output=output)) == expected


@pytest.mark.parametrize(
    ("options", "rest", "title", "reason"),
    [
        ("", " — fix: trim: Closed", "fix: trim", None),
        ("-r 'Done: see log'", " — fix: trim: Done: see log", "fix: trim", "Done: see log"),
        ("-r 'One\nTwo'", " — Trim: One\nTwo", "Trim", "One\nTwo"),
        ("-r $WHY", " — Trim: Shipped", "Trim", "Shipped"),
        ("--reason-file why", ": Done: see log", None, "Done: see log"),
        ("--reason-file why", " — fix: trim: Shipped", None, None),
        ("-r Shipped", " — Trim the lo…: Shipped", None, "Shipped"),
    ],
)
def test_a_closing_line_parts_into_title_and_reason(options, rest, title, reason):
    (event,), details = read_call(call(f"bd close a-1 {options}", output=f"✓ Closed a-1{rest}"))
    assert (next((one.title for one in details), None), event.summary) == (title, reason)


def test_each_bead_may_have_its_own_reason():
    closed, _ = read_call(call("bd close a-1 -r One a-2 -r Two"))
    assert [(event.bead, event.summary) for event in closed] == [("a-1", "One"), ("a-2", "Two")]


@pytest.mark.parametrize(
    ("row", "type_"),
    [
        ("○ a-1.2 ● P1 Trim - names", None),
        ("○ a-1.2 ● P1 [bug] Trim - names ← The epic", "bug"),
        ("│   └── ◐ a-1.2 P0 [epic] Trim - names", "epic"),
        ("├── ✓ a-1.2 ● P2 task Trim - names", "task"),
        ("1. [● P1] [task] a-1.2: Trim - names", "task"),
        ("[● P1] a-1.2: Trim - names", None),
        ("● a-1.2 [● P1] [task] @a-b [needs-ui] - Trim - names (parent: a-1, blocked by: a-3)", "task"),
        ("✓ Updated issue: a-1.2 — Trim - names", None),
    ],
)
def test_rows_give_titles(row, type_):
    assert told("bd ready", "bd update $ID --claim", output=f"{row}\n") == [("a-1.2", "Trim - names", type_)]


def made(*commands, **result):
    return [(commit.hash, commit.subject) for commit in commits([call(*commands, **result)])]


def test_quoted_and_renamed_files_get_their_names():
    lines = ["[x 1111111] One", "4 files changed", r'create mode 100644 "caf\303\251 \"1\".md"']
    lines += [r'delete mode 100644 "é\t\\"', r'rename a => "\303\274" (100%)', "rename src/{ => old}/b.py (90%)"]
    (commit,) = commits([call("git commit -m One", output="\n ".join(lines))])
    assert commit.files == ['café "1".md', "é\t\\", "ü", "src/old/b.py"]


@pytest.mark.parametrize(
    ("place", "branch"),
    [
        ("x (Root-Commit)", "x"),
        ("x（根提交）", "x"),
        ("losgelöster HEAD", None),
        ("HEAD détachée", None),
        ("分离头指针", None),
    ],
)
def test_a_translated_summary(place, branch):
    (commit,) = commits([call("git commit -m One", output=f"[{place} 1111111] One\n 2 files changed")])
    assert (commit.hash, commit.branch, commit.file_count) == ("1111111", branch, 2)


@pytest.mark.parametrize(
    "output",
    ["nichts zu committen, Arbeitsverzeichnis unverändert", "rien à valider", "fatal\xa0: non", "FAILED: git commit"],
)
def test_a_refusal_in_other_words_is_no_commit(output):
    assert made("git commit -m One", output=output) == []


@pytest.mark.parametrize(
    "output",
    [
        "Von x:y\n   1111111..2222222  a -> up/a\nEverything up-to-date",
        "Fehler: nein",
        "erreur\xa0: non",
        "ok (up-to-date)",
    ],
)
def test_no_push_in_other_words(output):
    assert not list(pushes(call("git fetch", "git push", output=output)))


@pytest.mark.parametrize(
    ("output", "outcome", "expected"),
    [
        ("ok 2 files changed\nok 1111111\nok ✓ 2222222\nok main", "ok", [("1111111", "One"), ("2222222", "Two")]),
        ("ok (nothing to commit)\nok 2222222", "ok", [("2222222", "Two")]),
        ("ok 1111111\nFAILED: git commit", "error", [("1111111", "One")]),
        ("ok 2222222", "ok", [(None, "One"), (None, "Two")]),
        ("ok ✓\nok ✓\n2222222 Two (2 seconds ago) <Dev>", "ok", [(None, "One"), ("2222222", "Two")]),
    ],
)
def test_filtered_output(output, outcome, expected):
    assert made("git commit -m One", "git commit -m Two", "git log", output=output, outcome=outcome) == expected


@pytest.mark.parametrize("command", ["git commit -q", "git merge --no-ff f"])
def test_a_message_in_a_here_string(command):
    assert made(f"{command} -m @'\nOne\n\nWhy\n'@", "git log", output="1111111 One") == [("1111111", "One")]


def test_a_filtered_pull_request():
    (request,) = pull_requests([call("gh pr create", output="ok created #7 https://x.y/a/b/pull/7")])
    assert request.url == "https://x.y/a/b/pull/7"


MERGED = "Merge made by the 'ort' strategy.\n"


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("git merge --no-ff f -m Join", f"{MERGED}1111111 Join", [("1111111", "Join")]),
        ("git merge f", f"{MERGED}1111111 Merge branch 'f' into g", [("1111111", "Merge branch 'f' into g")]),
        ("git pull up f", f"{MERGED}1111111 Merge branch 'f' of x:y", [("1111111", "Merge branch 'f' of x:y")]),
        ("git merge -q --no-ff f -m Join", f"commit {'1' * 40}\nMerge: a b\nDate: c\n\n    Join", [("1" * 40, "Join")]),
        ("git merge f -m Join", "Fast-forward\n1111111 Join", []),
        ("git merge --no-ff f -m Join", "Bereits aktuell.\n1111111 Join", []),
        ("git merge --no-ff f", "Automatic merge failed; fix conflicts", []),
        ("git merge --no-ff --no-commit f", "", []),
    ],
)
def test_merges(command, output, expected):
    assert made(command, "git log", output=output) == expected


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
WORDS += " a-1 a-1.2 $X HEAD :x 7 ready pull done todo --no-ff --claim-next"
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
    any_call = call(output=output)._replace(
        commands=[Command(at, one[0], read_arguments(*one), None) for at, one in enumerate(commands)]
    )
    found = [commits([any_call]), [*pushes(any_call)], [*pull_requests([any_call])], read_call(any_call)]
    found.append(read_tool("swarm_complete", json.dumps(arguments), output))
    assert json.dumps(found, ensure_ascii=False).encode()
