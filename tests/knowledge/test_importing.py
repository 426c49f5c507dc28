import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.knowledge.importing import read_notes
from etl.knowledge.lines import key_of
from etl.knowledge.vocabulary import SOURCES, TYPES

LINE = {"key": "fact-cron", "type": "fact", "content": "Cron runs in UTC.", "source": "user", "ts": 1_700_000_000}


def read(folder, data):
    (folder / "k.jsonl").write_bytes(data)
    notes, skipped = read_notes([folder / "k.jsonl"])
    return list(notes.values()), [(loss.line, loss.reason) for loss in skipped]


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(LINE).encode("utf-16"),
        json.dumps(LINE).encode("utf-8-sig") + b"\r\n\r\n",
        json.dumps(json.dumps(LINE)).encode(),
        json.dumps([LINE], indent=2).encode(),
        json.dumps(LINE).encode() + b",\n",
        json.dumps(LINE | {"content": "\x1b[32mCron runs in UTC.\x1b[0m"}).encode(),
        json.dumps({"key": "other", "content": json.dumps(LINE)}).encode(),
        json.dumps(LINE | {"ts": "2023-11-14T23:13:20+01:00", "extra": {"a": 1}}).encode(),
        json.dumps(LINE | {"ts": 1_700_000_000_000, "type": "FACT"}).encode(),
    ],
)
def test_spellings_of_one_line(tmp_path, data):
    [note], skipped = read(tmp_path, data)
    assert (note["file_key"], note["type"], note["content"]) == ("fact-cron", "fact", "Cron runs in UTC.")
    assert (note["ts"], skipped) == (datetime(2023, 11, 14, 22, 13, 20), [])


def test_another_type_becomes_a_tag(tmp_path):
    [note], _ = read(tmp_path, json.dumps(LINE | {"type": "gotcha", "tags": "Time, cron"}).encode())
    assert (note["type"], note["tags"]) == ("learned", ["gotcha", "time", "cron"])


def test_each_loss_is_reported_and_costs_one_line(tmp_path):
    line = json.dumps(LINE).encode()
    clash = json.dumps(LINE | {"content": "Cron has no PATH."}).encode()
    notes, skipped = read(
        tmp_path, b"\n".join([b"<<<<<<< HEAD", line, b'{"key":"x"}', b'{"content":"\xe9"}', line, clash])
    )
    assert [note["content"] for note in notes] == ["Cron runs in UTC.", "Cron has no PATH."]
    assert skipped == [
        (1, "not a JSON object"),
        (3, 'no text in "content"'),
        (4, "not UTF-8 text"),
        (5, "repeats line 2"),
    ]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()) | st.datetimes().map(str),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*LINE, "tags", "bead"]), inner),
    max_leaves=8,
)
OBJECTS = st.fixed_dictionaries(
    {"content": st.text(st.characters())},
    optional=dict.fromkeys(["key", "type", "source", "ts", "tags", "bead"], VALUES),
)
LINES = st.binary(max_size=30) | (OBJECTS | VALUES).map(lambda value: json.dumps(value).encode())


@given(st.lists(LINES, max_size=5))
def test_any_file_gives_storable_notes(tmp_path_factory, lines):
    notes, _ = read(tmp_path_factory.getbasetemp(), b"\n".join(lines))
    for note in notes:
        assert note["type"] in TYPES
        assert note["source"] in SOURCES
        assert note["content"].strip()
        assert len(note["tags"]) <= 8
        assert b"\\u0000" not in json.dumps(note, default=str, ensure_ascii=False).replace("\\\\", "").encode()
    assert all(isinstance(key_of(line), str | None) for line in lines)
