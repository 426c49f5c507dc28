"""Reading files from where they were left, in batches of bounded size."""

import codecs
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, BinaryIO

import orjson
from xxhash import xxh3_64

from etl.read.branches import stays
from etl.read.clients import CLIENTS, is_conversation, readers
from etl.read.giant import CHUNK, giant_records
from etl.read.rows import Rows
from etl.read.salvage import salvage
from etl.read.sink import Document, Sink
from etl.read.sources import LINES, READER_VERSION, Source, size_of
from etl.read.streams import open_transcript
from etl.read.values import object_of

GIANT_LINE = 16 << 20
BULKY_KEYS = frozenset(key for client in CLIENTS for key in client.BULKY_KEYS)
BATCH_BYTES = 32 << 20
MOST_ROWS = 100_000
UNKNOWN_FORMAT = "it looks like a transcript, but no reader knows its format"


@dataclass
class Batch:
    """Rows, with the positions that they take their sources to. The two are stored in one transaction."""

    tables: dict[str, Any]
    sources: list[Source]
    size: int
    losses: int

    @classmethod
    def of(cls, rows: Rows, sources: list[Source], size: int) -> "Batch":
        # A file in an unknown format has a warning of its own.
        losses = sum(kind != "unknown_format" for *_, kind, _ in rows.issues)
        return cls(rows.take(), sources, size, losses)


def read_sources(jobs: list[tuple[str, str, Source]]) -> Iterator[Batch]:
    """Each job is a file's path, its stamp when it was found, and how far it has been read."""
    stays.cache_clear()  # A process may outlive a run.
    rows, size = Rows(), 0
    sources: list[Source] = []
    for path, stamp, known in jobs:
        for source, count in FileReader(rows, path, replace(known, is_missing=False)).read(stamp):
            sources.append(source)
            size += count
            if size >= BATCH_BYTES or len(rows.issues) >= MOST_ROWS:
                yield Batch.of(rows, sources, size)
                sources, size = [], 0
    if sources:
        yield Batch.of(rows, sources, size)


def read_records(records: Iterable[dict[str, Any]], name: str) -> Batch:
    """Records that are in no file."""
    reader = FileReader(Rows(), name, Source(1, name))
    for number, record in enumerate(records, 1):
        reader.sink.state.line = number
        reader.take(record)
    return Batch.of(reader.rows, [reader.saved()], 0)


class FileReader:
    def __init__(self, rows: Rows, path: str, source: Source) -> None:
        self.rows, self.path, self.source = rows, path, source
        self.sink = self._sink({})
        self.is_document = not LINES.fullmatch(path)
        self.reported = source.position
        self.hashed = xxh3_64()  # of the bytes up to the source's position

    def _sink(self, saved: dict[str, Any]) -> Sink:
        reader = readers()[saved["harness"]] if saved.get("harness") else Sink
        return reader(self.rows, saved, (self.source.source_id, self.source.generation), self.path)

    def _choose_reader(self, record: Any) -> None:
        """The first reader that knows a record gets the file.

        A turn that none knows is damaged or another client's. After it, only a known turn shows whose the file is.
        """
        state, is_turn = self.sink.state, is_conversation(record)
        harness = next((name for name, reader in readers().items() if reader.knows(object_of(record))), None)
        if harness and (is_turn or not state.has_unknown_turn):
            self.source.harness = harness
            self.sink = self._sink(asdict(state) | {"harness": harness})
        elif is_turn:
            state.has_unknown_turn = True

    def take(self, record: Any) -> None:
        if self.sink.state.harness is None:
            self._choose_reader(record)
        if type(record) is dict:
            self.sink.read(record)
        elif self.sink.state.harness or not self.path.endswith(".json"):
            self.sink.issue("bad_record", "the line is JSON, but no object")

    def read(self, stamp: str) -> Iterator[tuple[Source, int]]:
        """Yields the source's new position, and the bytes read since, whenever a batch may end."""
        source = self.source
        source.stamp, source.is_waiting = None, False
        is_started = False
        try:
            for harness, reader in readers().items() if self.is_document else ():
                if documents := reader.documents(self.path):
                    yield from self._read_store(harness, documents, stamp)
                    return
            with open_transcript(self.path) as file:
                is_started = source.reader_version == READER_VERSION and self._skip_known_part(file)
                if is_started:
                    self.sink = self._sink(orjson.loads(source.state))
                    yield from self._read_on(file)
            if not is_started:
                with open_transcript(self.path) as file:
                    source.position, self.reported, self.hashed = 0, 0, xxh3_64()
                    source.generation, source.reader_version = source.generation + 1, READER_VERSION
                    self.sink = self._sink({})
                    is_started = True
                    yield from self._read_on(file)
            self.sink.finish()
            if self.sink.state.has_unknown_turn and not self.sink.state.harness:
                self.rows.issues.append((source.source_id, source.generation, None, "unknown_format", UNKNOWN_FORMAT))
            source.stamp = stamp
        except FileNotFoundError:
            source.is_missing = True
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or "the compressed data is damaged or cut short"
            self.rows.issues.append((source.source_id, source.generation, None, "unreadable_file", reason))
        if is_started:
            source = self.saved()
        yield source, max(source.position - self.reported, 0)

    def _read_store(self, harness: str, documents: Iterator[Document], stamp: str) -> Iterator[tuple[Source, int]]:
        """The sessions that have changed are read whole, and replace what is stored of them thing by thing."""
        source = self.source
        known = orjson.loads(source.state).get("documents", {}) if source.reader_version == READER_VERSION else {}
        source.generation, source.reader_version, source.harness = source.generation + 1, READER_VERSION, harness
        source.position, source.checksum, size = size_of(stamp), 0, 0

        def saved() -> Source:
            unknown = sum((Counter(counts) for _, counts in known.values()), Counter[str]())
            # The session is not null, or store/renamed.sql would take this for a file in which none was found.
            state = {"harness": harness, "session": "", "documents": known, "unknown": dict(unknown)}
            source.state = orjson.dumps(state).decode()
            return replace(source)

        for key, mark, load in documents:
            if mark is None or known.get(key, [None])[0] != mark:
                document, sink, issues = load(), self._sink({"harness": harness}), len(self.rows.issues)
                sink.read(document)
                # The issues of earlier readings are dropped, so a session that has any is read each time.
                known[key] = [mark if len(self.rows.issues) == issues else None, sink.state.unknown]
                size += len(str(document))
            if size >= BATCH_BYTES:
                yield saved(), size
                size = 0
        source.stamp = stamp
        yield saved(), size

    def saved(self) -> Source:
        return replace(self.source, state=orjson.dumps(self.sink.state).decode(), checksum=self.hashed.intdigest() >> 1)

    def _skip_known_part(self, file: BinaryIO) -> bool:
        left = self.source.position
        while left and (data := file.read(min(left, 1 << 20))):
            left -= len(data)
            self.hashed.update(data)
        return not left and self.hashed.intdigest() >> 1 == self.source.checksum

    def _read_on(self, file: BinaryIO) -> Iterator[tuple[Source, int]]:
        source = self.source
        while line := file.readline(GIANT_LINE):
            if not source.position and self.is_document and line.removeprefix(codecs.BOM_UTF8).strip() in (b"{", b"["):
                self._take_document(line + file.read())
                break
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
                self._take_line(records, losses, is_ended)
                source.position += len(line)
                self.hashed.update(line)
            if source.position - self.reported >= BATCH_BYTES or len(self.rows.issues) >= MOST_ROWS:
                yield self.saved(), source.position - self.reported
                self.reported = source.position

    def _take_document(self, data: bytes) -> None:
        """Read JSON that is laid out over many lines.

        The checksum is not advanced, so any change has it read from the start.
        """
        try:
            records, losses = [orjson.loads(data)], list[tuple[str, str]]()
        except orjson.JSONDecodeError:
            records, losses = salvage(data)
        if any(kind in ("bad_json", "torn_line") for kind, _ in losses):
            records, losses = [], [("bad_json", "the document is not valid JSON, or is still being written")]
        self._take_line(records, losses, is_ended=True)
        self.source.position = len(data)

    def _take_line(self, records: list[Any], losses: list[tuple[str, str]], is_ended: bool) -> None:
        state = self.sink.state
        state.line += not state.is_line_open
        state.is_line_open = not is_ended
        for record in records:
            self.take(record)
        for loss in losses:
            self.sink.issue(*loss)

    def _read_giant(self, file: BinaryIO, first: bytes) -> bool:
        """False when the line is half written."""
        source = self.source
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

        records, loss = giant_records(chunks(), BULKY_KEYS)
        if loss and not is_ended:
            source.is_waiting = True
            return False
        self._take_line(records, [loss] if loss else [], is_ended)
        source.position, self.hashed = source.position + length, hashed
        return True
