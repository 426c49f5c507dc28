"""Reading files from where they were left, in batches of bounded size."""

import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, BinaryIO

import orjson
from xxhash import xxh3_64

from etl.read.giant import CHUNK, giant_records
from etl.read.records import read_record
from etl.read.rows import Rows
from etl.read.salvage import salvage
from etl.read.sink import Sink
from etl.read.sources import READER_VERSION, Source
from etl.read.state import State
from etl.read.streams import open_transcript
from etl.read.values import object_of, text_of

if TYPE_CHECKING:
    import pyarrow as pa

GIANT_LINE = 16 << 20
BATCH_BYTES = 32 << 20
MOST_ROWS = 100_000


@dataclass
class Batch:
    """Rows, with the positions that they take their sources to. The two are stored in one transaction."""

    tables: dict[str, "pa.Table"]
    sources: list[Source]
    size: int


def read_sources(jobs: list[tuple[str, str, Source]]) -> Iterator[Batch]:
    """Each job is a file's path, its stamp when it was found, and how far it has been read."""
    rows, size = Rows(), 0
    sources: list[Source] = []
    for path, stamp, known in jobs:
        for source, count in FileReader(rows, path, replace(known, is_missing=False)).read(stamp):
            sources.append(source)
            size += count
            if size >= BATCH_BYTES or len(rows.issues) >= MOST_ROWS:
                yield Batch(rows.take(), sources, size)
                sources, size = [], 0
    if sources:
        yield Batch(rows.take(), sources, size)


def read_records(records: Iterable[dict[str, Any]], name: str) -> Batch:
    """Records that are in no file."""
    rows, state = Rows(), State()
    sink = Sink(rows, state, 1, 0)
    for state.line, record in enumerate(records, 1):
        read_record(sink, record, name)
    return Batch(rows.take(), [Source(1, name, state=orjson.dumps(state).decode())], 0)


class FileReader:
    def __init__(self, rows: Rows, path: str, source: Source) -> None:
        self.rows, self.path, self.source = rows, path, source
        self.name = os.path.basename(source.path).partition(".")[0]
        self.sink = Sink(rows, State(), source.source_id, source.generation)
        self.reported = source.position
        self.hashed = xxh3_64()  # of the bytes up to the source's position

    def read(self, stamp: str) -> Iterator[tuple[Source, int]]:
        """Yields the source's new position, and the bytes read since, whenever a batch may end."""
        source = self.source
        source.stamp, source.is_waiting = None, False
        is_started = False
        try:
            with open_transcript(self.path) as file:
                is_started = source.reader_version == READER_VERSION and self._skip_known_part(file)
                if is_started:
                    self.sink.state = State(**orjson.loads(source.state))
                    yield from self._read_on(file)
            if not is_started:
                with open_transcript(self.path) as file:
                    source.position, self.reported, self.hashed = 0, 0, xxh3_64()
                    source.generation, source.reader_version = source.generation + 1, READER_VERSION
                    self.sink = Sink(self.rows, State(), source.source_id, source.generation)
                    is_started = True
                    yield from self._read_on(file)
            self._read_sidecar()
            source.stamp = stamp
        except FileNotFoundError:
            source.is_missing = True
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or "the compressed data is damaged or cut short"
            self.rows.issues.append((source.source_id, source.generation, None, "unreadable_file", reason))
        if is_started:
            source = self._saved()
        yield source, max(source.position - self.reported, 0)

    def _saved(self) -> Source:
        return replace(self.source, state=orjson.dumps(self.sink.state).decode(), checksum=self.hashed.intdigest() >> 1)

    def _skip_known_part(self, file: BinaryIO) -> bool:
        left = self.source.position
        while left and (data := file.read(min(left, 1 << 20))):
            left -= len(data)
            self.hashed.update(data)
        return not left and self.hashed.intdigest() >> 1 == self.source.checksum

    def _read_on(self, file: BinaryIO) -> Iterator[tuple[Source, int]]:
        source, sink, state, name = self.source, self.sink, self.sink.state, self.name
        while line := file.readline(GIANT_LINE):
            is_ended = line[-1] == 10
            if not is_ended and len(line) == GIANT_LINE:
                if not self._read_giant(file, line):
                    break
            else:
                losses: list[tuple[str, str]]
                try:
                    records, losses = [orjson.loads(line)], []
                except orjson.JSONDecodeError:
                    records, losses = salvage(line)
                    if not is_ended and losses and (not records or losses[-1][0] == "torn_line"):
                        source.is_waiting = True
                        break
                if not state.is_line_open:
                    state.line += 1
                state.is_line_open = not is_ended
                for record in records:
                    if type(record) is dict:
                        read_record(sink, record, name)
                    else:
                        sink.issue("bad_record", "the line is JSON, but no object")
                for kind, detail in losses:
                    sink.issue(kind, detail)
                source.position += len(line)
                self.hashed.update(line)
            if source.position - self.reported >= BATCH_BYTES or len(self.rows.issues) >= MOST_ROWS:
                yield self._saved(), source.position - self.reported
                self.reported = source.position

    def _read_giant(self, file: BinaryIO, first: bytes) -> bool:
        """False when the line is half written."""
        source, state = self.source, self.sink.state
        length, hashed, is_ended = len(first), self.hashed.copy(), False
        hashed.update(first)

        def chunks() -> Iterator[bytes]:
            nonlocal length, is_ended
            head = first.removeprefix(b"\xef\xbb\xbf")
            yield from (head[start : start + CHUNK] for start in range(0, len(head), CHUNK))
            while not is_ended and (chunk := file.readline(CHUNK)):
                length, is_ended = length + len(chunk), chunk[-1] == 10
                hashed.update(chunk)
                yield chunk

        records, loss = giant_records(chunks())
        if loss and not is_ended:
            source.is_waiting = True
            return False
        state.line += not state.is_line_open
        state.is_line_open = not is_ended
        for record in records:
            read_record(self.sink, object_of(record), self.name)
        if loss:
            self.sink.issue(*loss)
        source.position, self.hashed = source.position + length, hashed
        return True

    def _read_sidecar(self) -> None:
        """agent-ID.meta.json says what a subagent was for, and in newer clients which call started it."""
        if not self.name.startswith("agent-") or not self.sink.state.session:
            return
        try:
            with open(os.path.join(os.path.dirname(self.path), f"{self.name}.meta.json"), "rb") as file:
                meta = object_of(orjson.loads(file.read(1 << 20)))
        except (OSError, ValueError):
            return
        names = {"action_id": "toolUseId", "agent_type": "agentType", "description": "description"}
        self.sink.session, self.sink.ts = self.sink.state.session, None
        values = {name: text_of(meta.get(key)) for name, key in names.items()}
        self.sink.event("agent", {"thread": self.name.removeprefix("agent-"), **values})
