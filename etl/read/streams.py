"""A transcript as UTF-8 bytes, however it is packed or encoded. Offsets and checksums count these bytes."""

import codecs
import gzip
import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, cast

from etl.files import encoding_of

BUFFER = 1 << 18
# A frame of data, or one to be skipped, with which pzstd starts.
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")


class Recoded(io.RawIOBase):
    def __init__(self, file: BinaryIO, encoding: str) -> None:
        self.file, self.decoder, self.ready = file, codecs.getincrementaldecoder(encoding)("replace"), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self.ready and (data := self.file.read(BUFFER)):
            self.ready = self.decoder.decode(data).encode()
        count = min(len(buffer), len(self.ready))
        buffer[:count], self.ready = self.ready[:count], self.ready[count:]
        return count


@contextmanager
def _unpacked_zstd(file: BinaryIO) -> Iterator[io.BufferedIOBase]:
    import pyzstd

    try:
        with pyzstd.ZstdFile(file) as unpacked:
            yield unpacked
    except pyzstd.ZstdError as error:
        raise OSError from error


@contextmanager
def open_transcript(path: str) -> Iterator[BinaryIO]:
    with ExitStack() as stack:
        file: Any = stack.enter_context(open(path, "rb", buffering=BUFFER))
        if file.peek(2)[:2] == b"\x1f\x8b":
            file = stack.enter_context(gzip.GzipFile(fileobj=file))
        elif _ZSTD.match(file.peek(4)):
            file = stack.enter_context(_unpacked_zstd(file))
        encoding = encoding_of(file.peek(4)[:4])
        yield cast(BinaryIO, file if encoding == "utf-8-sig" else io.BufferedReader(Recoded(file, encoding), BUFFER))
