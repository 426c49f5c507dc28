"""Copies of a transcript that share no id, time or project, and whose text differs as that of other sessions would.

Rare words trade places with others of the same length and case. The common ones stay, as do the words of the format,
of commands and of our rules, so a copy has the same size, compresses as well and fires the rules about as often.
"""

import hashlib
import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from pathlib import Path

from etl.resources import DATA

COMMON_WORDS = 1500
STEP = timedelta(hours=7, minutes=13, seconds=7)
HEX = b"0123456789abcdef"
ALPHANUMERIC = (string.ascii_letters + string.digits).encode()

# Letters inside ids and base64 are no words, and would make the copies' text harder to compress than real text.
WORD = re.compile(rb"\\u[0-9a-fA-F]{4}|\\.|[A-Za-z0-9+/]{200,}|\d[A-Za-z0-9]*|([A-Za-z]{4,})")
STRUCTURE = re.compile(
    rb'[{,] ?(?="(\w+)":)'
    rb'|"(?:type|subtype|name|model|role|kind|status|action|level|commandMode|gitBranch|\w+_reason)": ?"([\w .<>-]+)"'
    rb'|(?:"command": ?"|&& |\| )([\w./-]+ ?[\w-]*)|</([\w-]+)>'
)
CWD = re.compile(rb'"cwd": ?"((?:/|[A-Za-z]:\\\\)(?:[^"\\]|\\\\){3,})"')
KINDS = {
    "escape": rb"\\u[0-9a-fA-F]{4}|\\.",
    "time": rb"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d",
    "uuid": rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    "api_id": rb"(?:msg|req|toolu|srvtoolu)_(?:[a-z]{4}_)?\d\w+",
    "blob": rb"[A-Za-z0-9+/]{200,}",
    "hash": rb"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,64}\b",
    "word": rb"[A-Za-z]+",
    "number": rb"\d+(?:[eE]\d+)?",
}

Slot = tuple[str, bytes]


class Variation:
    """What may be varied in a set of transcripts, learned in one pass over them."""

    def __init__(self, files: Iterable[Path]) -> None:
        counts: Counter[bytes] = Counter()
        fixed = {word.lower() for word in _words_of_rules()}
        folders: set[bytes] = set()
        for file in files:
            data = file.read_bytes()
            counts.update(set(WORD.findall(data)))
            for groups in set(STRUCTURE.findall(data)):
                fixed.update(WORD.findall(b" ".join(groups).lower()))
            folders.update(CWD.findall(data))
        common = set(sorted(counts, key=lambda word: (-counts[word], word))[:COMMON_WORDS])
        rare = sorted(word for word in counts if word and word not in common and word.lower() not in fixed)
        random.Random(0).shuffle(rare)
        alike = defaultdict(list)
        for word in rare:
            alike[len(word), word.islower(), word.isupper(), word[:1].isupper()].append(word)
        self.places = {word: (words, index) for words in alike.values() for index, word in enumerate(words)}
        roots = b"|".join(map(re.escape, sorted(folders, key=lambda folder: (len(folder), folder)))) or b"(?!)"
        kinds = {"root": rb"(?=/|[A-Za-z]:)(?:(?<![\w.-])|(?<=\\[nt]))(?:%s)(?![\w-])" % roots, **KINDS}
        self.token = re.compile(b"|".join(b"(?P<%s>%s)" % (kind.encode(), kinds[kind]) for kind in kinds))

    def template(self, data: bytes, *, only_ids: bool = False) -> Callable[[int, int], bytes]:
        """A function from the numbers of a copy and of its projects to the copy's bytes; 0 keeps the projects."""
        pieces: list[bytes] = []
        slots: list[Slot] = []
        done = 0
        for found in self.token.finditer(data):
            kind = found.lastgroup or ""
            if kind in ("escape", "number") or (kind == "word" and (only_ids or found[0] not in self.places)):
                continue
            pieces += (data[done : found.start()], b"")
            slots.append((kind, found[0]))
            done = found.end()
        pieces.append(data[done:])
        numbers = {slot: number for number, slot in enumerate(dict.fromkeys(slots))}
        order = [numbers[slot] for slot in slots]

        def fill(copy: int, projects: int) -> bytes:
            hexadecimal, letters = _shuffled(copy, HEX[:10], HEX[10:]), _shuffled(copy, ALPHANUMERIC)
            values = [self._varied(kind, text, copy, projects, hexadecimal, letters) for kind, text in numbers]
            pieces[1::2] = map(values.__getitem__, order)
            return b"".join(pieces)

        return fill

    def _varied(self, kind: str, text: bytes, copy: int, projects: int, hexadecimal: bytes, letters: bytes) -> bytes:
        match kind:
            case "word":
                words, index = self.places[text]
                return words[(index + copy) % len(words)]
            case "uuid":
                fresh = hashlib.shake_128(b"%d %s" % (copy, text)).hexdigest(16).encode()
                return b"-".join((fresh[:8], fresh[8:12], b"4" + fresh[13:16], b"a" + fresh[17:20], fresh[20:]))
            case "api_id":
                kept = text.index(b"_") + (3 if len(text) > 20 else 1)
                fresh = hashlib.shake_128(b"%d %s" % (copy, text)).digest(len(text) - kept)
                return text[:kept] + fresh.translate((ALPHANUMERIC * 5)[:256])
            case "time":
                return _later(text, copy)
            case "hash":  # Digit by digit, so that a short commit hash still begins its long form.
                return text.translate(hexadecimal)
            case "blob":
                return text[:32] + text[32:].translate(letters)
        return moved(text, projects)


def moved(folder: bytes, projects: int) -> bytes:
    """A folder, as written in JSON, under a top folder of its copy's own. Worktrees stay beside their repository."""
    if not projects:
        return folder
    if folder.startswith(b"/"):
        return b"/c%d%s" % (projects, folder)
    return b"%s\\\\c%d%s" % (folder[:2], projects, folder[2:])


def _later(time: bytes, copy: int) -> bytes:
    try:
        return (datetime.fromisoformat(time.decode()) + copy * STEP).isoformat().encode()
    except ValueError:
        return time


def _shuffled(seed: int, *alphabets: bytes) -> bytes:
    chance = random.Random(str(seed))
    return bytes.maketrans(b"".join(alphabets), b"".join(bytes(chance.sample(a, len(a))) for a in alphabets))


def _words_of_rules() -> list[bytes]:
    files = (file for name in ("rules", "queries") for file in (DATA / name).rglob("*.*") if file.is_file())
    return [word for file in files for word in WORD.findall(file.read_bytes())]
