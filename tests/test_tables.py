from wcwidth import wcswidth

from etl.cli.output import PIPED_WIDTH, print_rows


def table(capsys, *rows):
    print_rows(rows, "table")
    return capsys.readouterr().out.splitlines()


def test_wide_characters_and_numbers_align(capsys):
    lines = table(capsys, {"title": "送料を上げる 🚚", "files": 7}, {"title": "Ship", "files": 1200})
    assert len(set(map(wcswidth, lines))) == 1
    assert lines[2].endswith(" 7")


def test_text_is_printed_as_written(capsys):
    texts = ["[bold]x[/bold]", "007", "1e5", "True", "1,000", "  indented"]
    assert table(capsys, *({"text": text} for text in [*texts, "\x1b[31mred\x01"]))[2:] == [*texts, "red\ufffd"]


def test_long_text_wraps_whole_and_ids_do_not(capsys):
    row = {"session_id": "a-" * 45, "text": "word " * 100, "note": "本" * 300, "gap": None}
    lines = table(capsys, row, row | {"text": "", "note": None})
    assert max(map(wcswidth, lines)) <= PIPED_WIDTH
    assert ["".join(lines).count(part) for part in (row["session_id"], "word", "本")] == [2, 100, 300]
