"""Corpora of a given size, built from a folder of transcripts and kept for the next time."""

import hashlib
import json
import re
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

import click

from benchmarks.variation import CWD, Variation, moved

SPARE_SESSIONS = 9
UNITS = {"KB": 10**3, "MB": 10**6, "GB": 10**9}


@dataclass
class Corpus:
    """`cwd` is the project into which the spare sessions go, one for each repeat of the appended run."""

    name: str
    folder: Path
    source: str
    size: int
    files: int
    cwd: str

    @property
    def projects(self) -> Path:
        return self.folder / "projects"

    @property
    def appended(self) -> Path:
        return self.projects / "appended"

    def spare(self, number: int) -> Path:
        return next((self.folder / "spare" / str(number)).iterdir())


def parse_size(name: str) -> int | None:
    """Bytes, or None for the source as it is."""
    if name == "source":
        return None
    found = re.fullmatch(r"(\d+(?:\.\d+)?)([KMG]B)", name.upper())
    if not found:
        raise click.BadParameter(f'"{name}" is no size; write it as 350MB, 1GB or source', param_hint="--sizes")
    return int(float(found[1]) * UNITS[found[2]])


def build_corpora(source: Path, sizes: list[str], work: Path) -> list[Corpus]:
    endings = (".jsonl", ".jsonl.record", ".meta.json")
    files = sorted(file for file in source.rglob("*") if file.name.endswith(endings) and file.is_file())
    sessions = [file for file in files if file.suffix == ".jsonl" and "agent-" not in file.name]
    sessions = sorted((file for file in sessions if CWD.search(file.read_bytes())), key=lambda f: f.stat().st_size)
    if not sessions:
        raise click.ClickException(f"no transcripts in {source}; give a folder such as examples/projects")
    listing = [(file.relative_to(source).as_posix(), file.stat().st_size) for file in files]
    fingerprint = hashlib.sha256(repr(listing).encode()).hexdigest()[:16]
    corpora = {name: _built(work / name, fingerprint) for name in sizes}
    missing = [name for name in corpora if corpora[name] is None]
    if missing:
        click.echo(f"Building {', '.join(missing)} in {work}", err=True)
        variation = Variation(files)
        for name in missing:
            shutil.rmtree(work / name, ignore_errors=True)
            (work / name).mkdir(parents=True)
            (work / name / "corpus.json").write_text("{}")
        _write_copies(source, files, variation, {work / name / "projects": parse_size(name) for name in missing})
        for name in missing:
            corpora[name] = _finish(work / name, fingerprint, variation, sessions[len(sessions) // 2])
    return [corpus for corpus in corpora.values() if corpus]


def _built(folder: Path, fingerprint: str) -> Corpus | None:
    if not folder.exists():
        return None
    if not (folder / "corpus.json").is_file():
        raise click.ClickException(f"{folder} was not made by this benchmark; choose another --work folder")
    described = json.loads((folder / "corpus.json").read_text())
    return Corpus(**described | {"folder": folder}) if described.get("source") == fingerprint else None


def _write_copies(source: Path, files: list[Path], variation: Variation, sizes: dict[Path, int | None]) -> None:
    """Whole copies of the source, then as many of its first files as fill the size."""
    total = sum(file.stat().st_size for file in files)
    before = 0
    for file in files:
        data, name = file.read_bytes(), file.relative_to(source).as_posix()
        content, path = variation.template(data), variation.template(name.encode(), only_ids=True)
        counts = {folder: -((before - size) // total) for folder, size in sizes.items() if size is not None}
        for copy in range(1, max(counts.values(), default=0) + 1):
            varied = content(copy, copy)
            for folder in (folder for folder, count in counts.items() if copy <= count):
                _write(folder / f"-c{copy}{'' if '/' in name else '/'}{path(copy, 0).decode()}", varied)
        for folder in sizes.keys() - counts.keys():
            _write(folder / name, data)
        before += len(data)


def _finish(folder: Path, fingerprint: str, variation: Variation, typical: Path) -> Corpus:
    projects = 0 if folder.name == "source" else 1
    data = typical.read_bytes()
    content, name = variation.template(data), variation.template(typical.name.encode(), only_ids=True)
    for number in range(SPARE_SESSIONS):
        copy = -1 - number  # Numbers that no copy in the corpus has.
        _write(folder / "spare" / str(number) / name(copy, 0).decode(), content(copy, projects))
    sizes = [file.stat().st_size for file in (folder / "projects").rglob("*") if file.is_file()]
    cwd = json.loads(b'"%s"' % moved(CWD.findall(data)[0], projects))
    corpus = Corpus(folder.name, folder, fingerprint, sum(sizes), len(sizes), cwd)
    (folder / "corpus.json").write_text(json.dumps(asdict(corpus), default=str))
    return corpus


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
