"""Reading files that people write, and writing files so that a crash leaves the old or the new one."""

import codecs
import os
from pathlib import Path

from etl.errors import EtlError


def real_path(path: str | os.PathLike[str]) -> Path:
    """A path that a person gave, made absolute, with ~ and links resolved. It need not exist."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def encoding_of(head: bytes) -> str:
    """The encoding that a file's first bytes show. UTF-16 without a mark is known by its zero bytes."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) >= 4 and head[0] and head[2] and not head[1] and not head[3]:
        return "utf-16-le"
    if len(head) >= 4 and head[1] and head[3] and not head[0] and not head[2]:
        return "utf-16-be"
    return "utf-8-sig"


def read_text(path: Path, limit: int = 64 << 20, errors: str = "strict") -> str:
    """A text file with LF line ends, whatever editor saved it. `limit` is in bytes."""
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise EtlError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > limit:
        raise EtlError(f"{path} is larger than the limit of {limit:,} bytes")
    try:
        text = data.decode(encoding_of(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise EtlError(f"{path}:{line}: not UTF-8 or UTF-16 text; save the file as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomic(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace a file whole, through a symbolic link, keeping its mode. A new `private` file is the user's alone."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
        try:
            with open(os.open(draft, flags, 0o600 if private else 0o666), "wb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode & 0o7777)
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise EtlError(f"cannot write {path}: {error.strerror}") from error


def file_stamp(path: str | Path) -> str:
    """Changes when the file does, and when it appears or goes."""
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return "absent"
    return f"{stat.st_size}:{stat.st_mtime_ns}"
