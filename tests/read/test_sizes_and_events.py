"""What the archive notes without keeping it: the size of results, the names of instructions, the client's cost."""

import pytest

from etl.read import files
from tests.read.archive import Archive
from tests.transcripts import Transcript


def test_a_result_has_its_whole_size_in_characters(tmp_path):
    session = Transcript()
    session.read("a.py", "é = 1\n" * 5000)
    session.bash("true")
    session.call("Bash", {"command": "sleep 9"})
    rows = Archive(session.save(tmp_path)).rows("select output_size, length(output) < 400 from actions order by seq")
    assert rows == [(30_000, True), (0, True), (None, None)]


def test_a_result_in_a_giant_line_has_its_whole_size(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "GIANT_LINE", 1 << 20)
    session, output = Transcript(), 'a "line" of \\ é and 😀 in a log\n' * 150_000
    session.bash("cat log", output)
    assert Archive(session.save(tmp_path)).column("select output_size from actions") == [len(output)]


def test_a_confirmation_in_the_middle_of_a_long_output_is_kept(tmp_path):
    session, noise = Transcript(), "compiling a module\n" * 2000
    session.bash("./finish.sh", f"{noise}✓ Closed shop-4f2: Done\n{noise}")
    [output] = Archive(session.save(tmp_path)).column("select output from actions")
    assert "characters cut …]\n✓ Closed shop-4f2: Done\n" in output


def test_instruction_files_are_named_once_and_their_words_are_not_kept(tmp_path):
    session = Transcript()
    loaded = [{"path": "/work/shop/CLAUDE.md", "type": "Project", "content": "Private words"}, {"path": 7}, None]
    nested = {"path": "/work/shop/api/CLAUDE.md", "content": {"type": "Project", "content": "Private words"}}
    for _ in range(2):
        session.record("attachment", attachment={"type": "instructions", "files": loaded})
        session.record("attachment", attachment={"type": "nested_memory", **nested})
    archive = Archive(session.save(tmp_path))
    assert archive.rows("select path, kind, is_nested, second(ts) from instruction_files order by ts") == [
        ("/work/shop/CLAUDE.md", "Project", False, 1),
        ("/work/shop/api/CLAUDE.md", "Project", True, 2),
    ]
    assert "Private" not in str(archive.rows("from archived.events"))


@pytest.mark.parametrize(
    ("counts", "cost"),
    [([(1, 2), (1, 5)], 5), ([(1, 2), (9, 5)], 5), ([(1, 2), (1, 5), (9, 1), (9, 3)], 8)],
    ids=["resumed", "resumed with a new start", "counted anew"],
)
def test_the_clients_cost_is_its_last_count(tmp_path, counts, cost):
    session = Transcript()
    session.prompt("Add a cart")
    for start, total in counts:
        tokens = {"inputTokens": total, "outputTokens": 2 * total, "cacheCreationInputTokens": 3 * total}
        models = {"new-model": tokens | {"cacheReadInputTokens": 4 * total, "costUSD": total}}
        session.records.append({"type": "cost-state", "totalCostUSD": total, "startTime": start, "modelUsage": models})
    session.records.append({"type": "cost-state", "totalCostUSD": "?", "modelUsage": []})
    assert Archive(session.save(tmp_path)).rows("select * exclude (ts, has_guessed_price) from client_costs") == [
        ("s1", "new-model", cost, 2 * cost, 3 * cost, 4 * cost, cost)
    ]
