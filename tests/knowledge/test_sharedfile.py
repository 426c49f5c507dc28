import codecs
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.errors import EtlError
from etl.knowledge import sharedfile
from etl.knowledge.sharedfile import SharedFile, appended, locate, read_lines, rewrite


def numbered(start, stop):
    return b"".join(b'{"key":"fact-%d"}\n' % number for number in range(start, stop))


@pytest.mark.parametrize(("count", "moved"), [(1000, 0), (1001, 500), (1500, 500), (1501, 1000), (2600, 2000)])
def test_rotation_moves_500_lines_while_there_are_over_1000(tmp_path, count, moved):
    file = SharedFile.at(tmp_path / "knowledge.jsonl")
    file.path.write_bytes(numbered(0, count))
    (tmp_path / "knowledge.archive.jsonl").write_bytes(b"older\n")
    assert file.rotate() == moved
    assert file.path.read_bytes() == numbered(moved, count)
    assert file.archive.read_bytes() == b"older\n" + numbered(0, moved)


def test_the_lavra_folder_wins_and_has_larger_limits(tmp_path):
    assert locate(tmp_path) == SharedFile(tmp_path / ".beads/memory/knowledge.jsonl", 1000, 500)
    (tmp_path / ".lavra/memory").mkdir(parents=True)
    assert locate(tmp_path) == SharedFile(tmp_path / ".lavra/memory/knowledge.jsonl", 5000, 2500)


@pytest.mark.parametrize("writes_before_crash", [0, 1])
def test_a_crash_in_rotation_neither_loses_nor_doubles_a_line(tmp_path, monkeypatch, writes_before_crash):
    file = SharedFile.at(tmp_path / "knowledge.jsonl")
    file.path.write_bytes(numbered(0, 1200))
    remaining = [os.replace] * writes_before_crash
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(os, "replace", lambda *paths: remaining.pop()(*paths))
        file.rotate()
    assert file.path.read_bytes() == numbered(0, 1200)

    with file.path.open("ab") as stream:
        stream.write(numbered(1200, 1600))
    file.rotate()
    assert file.archive.read_bytes() + file.path.read_bytes() == numbered(0, 1600)


@given(st.lists(st.binary(max_size=6).map(lambda line: b"x" + line.replace(b"\0", b"")), max_size=20))
def test_rotation_keeps_any_bytes(tmp_path_factory, lines):
    file = SharedFile(tmp_path_factory.mktemp("rotation") / "k.jsonl", 4, 2)
    data = b"\n".join(lines)
    file.path.write_bytes(data)
    file.rotate()
    assert len(read_lines(file.path)) <= 4
    assert b"".join(read_lines(file.archive) + read_lines(file.path)) == data


def test_appending_keeps_the_mark_the_link_and_an_open_last_line(tmp_path):
    (tmp_path / "real").write_bytes(codecs.BOM_UTF8 + b"one\r\n\xff two")
    (tmp_path / "link").symlink_to("real")
    rewrite(tmp_path / "link", lambda lines: appended(lines, [b"three\n"]))
    assert (tmp_path / "real").read_bytes() == codecs.BOM_UTF8 + b"one\r\n\xff two\nthree\n"


def test_lines_that_another_tool_appends_meanwhile_survive(tmp_path, monkeypatch):
    path = tmp_path / "k.jsonl"
    path.write_bytes(b"first\n")
    during_edit, write = [b"early\n"], sharedfile.write_atomic

    def intrude(line):
        with path.open("ab") as stream:
            stream.write(line)

    def edit(lines):
        if during_edit:
            intrude(during_edit.pop())
        return [*lines, b"ours\n"]

    monkeypatch.setattr(sharedfile, "write_atomic", lambda *arguments: (intrude(b"late\n"), write(*arguments)))
    rewrite(path, edit)
    assert path.read_bytes() == b"first\nearly\nours\nlate\n"


def test_a_utf16_file_is_refused_not_mixed(tmp_path):
    (tmp_path / "k.jsonl").write_text('{"key":"a"}\n', encoding="utf-16")
    with pytest.raises(EtlError, match="save it as UTF-8"):
        rewrite(tmp_path / "k.jsonl", lambda lines: [*lines, b"new\n"])
