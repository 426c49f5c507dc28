"""Which project a folder belongs to. A project is known by its git remote, else by its root path."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from etl.config import load_config

# Where worktrees are commonly put. A worktree that is gone by the time of the run is recognised by its path.
WORKTREE_LAYOUTS = (
    re.compile(r"(.+?)/(?:\.claude/worktrees|\.worktrees|\.conductor|\.trees)/[^/]+"),
    re.compile(r"(.+?[^/])[-._]worktrees/[^/]+"),
    re.compile(r"(.+/(?:conductor/workspaces|\.[^/]+/worktrees)/[^/]+)/[^/]+"),
)
_BARE = ("HEAD", "objects", "refs")
WINDOWS_DRIVE = re.compile(r"(?:([A-Za-z]):|(?:/mnt|/cygdrive)?/([a-z]))(?=[/\\]|$)")
REMOTE = re.compile(r'^\s*\[remote\s+"([^"]+)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+?)"?\s*$', re.MULTILINE)
URL = re.compile(r"(?:[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]*@)?([^/:\\]{2,}):(?!//))/*([^?#]+)", re.I)


class Repository(NamedTuple):
    root: Path
    worktree: Path
    remote: str | None
    git: Path  # The folder of objects and branches, which worktrees share.

    @property
    def project(self) -> str:
        return self.remote or self.root.as_posix()


def repository(path: str | Path) -> Repository | None:
    """The git repository that holds a path, read from its files without running git."""
    try:
        start = Path(os.path.realpath(path))
        for folder in (start, *start.parents):
            # The home folder may be a repository of dotfiles, which is not the project of every folder below it.
            if folder != start and folder == Path(os.path.expanduser("~")):
                return None
            if os.path.exists(folder / ".git"):
                return _repository_at(folder, folder / ".git")
            if folder == start and folder.name != ".git" and all((folder / name).exists() for name in _BARE):
                return _repository_at(folder, folder)
    except (OSError, ValueError):
        pass
    return None


def _repository_at(worktree: Path, git: Path) -> Repository:
    root = worktree
    if git.is_file():
        git = worktree / git.read_text("utf-8", "replace").partition(":")[2].strip()
        if (git / "commondir").is_file():
            git = Path(os.path.realpath(git / (git / "commondir").read_text("utf-8", "replace").strip()))
            root = git.parent if git.name.startswith(".") else git
        elif git.parent.name == "worktrees" and git.parent.parent.name == ".git":
            git = git.parent.parent
            root = git.parent
    config = git / "config"
    remotes = dict(REMOTE.findall(config.read_text("utf-8", "replace"))) if config.is_file() else {}
    url = remotes.get("origin") or next(iter(remotes.values()), None)
    return Repository(root, worktree, remote_name(url) if url else None, git)


def remote_name(url: str) -> str | None:
    """`host/owner/name`, the same for https and ssh, and without credentials. A remote on this disk has none."""
    found = URL.match(url)
    if not found:
        return None
    return f"{found[1] or found[2]}/{found[3].rstrip('/').removesuffix('.git')}".lower()


def plain_path(path: str) -> str:
    """Forward slashes and an upper-case drive letter, as Windows clients write both."""
    if path[1:2] == ":" or path.startswith("\\\\"):
        return path[0].upper() + path[1:].replace("\\", "/")
    return path


def folder_key(path: str) -> str:
    """The same text for all spellings of a folder.

    A Windows drive ignores case, and WSL and Git Bash call C: /mnt/c and /c.
    """
    drive = WINDOWS_DRIVE.match(path)
    return f"{drive[1] or drive[2]}:{path[drive.end() :]}".replace("\\", "/").lower() if drive else path


def holds(top: str, folder: str) -> bool:
    """Whether `folder` is `top` or lies below it."""
    return f"{folder_key(folder)}/".startswith(folder_key(top).rstrip("/") + "/")


def guessed_layout(cwd: str) -> tuple[str, str]:
    """The root and the worktree of a folder that is not on this disk."""
    for layout in WORKTREE_LAYOUTS:
        if found := layout.match(cwd):
            return found[1], found[0]
    return cwd.rstrip("/") or cwd, cwd.rstrip("/") or cwd


def mapped_project(cwd: str, mapping: Mapping[str, str]) -> str | None:
    """The project that the config file gives to the longest folder that holds `cwd`."""
    folders = {folder_key(plain_path(os.path.expanduser(folder))).rstrip("/"): name for folder, name in mapping.items()}
    holding = [folder for folder in folders if f"{folder_key(cwd)}/".startswith(f"{folder}/")]
    return folders[max(holding, key=len)] if holding else None


def project_of(folder: str | Path) -> str | None:
    """The project of a folder on this machine, without opening the store; None outside every project."""

    mapped = mapped_project(Path(os.path.abspath(folder)).as_posix(), load_config().sections.get("projects", {}))
    found = repository(folder)
    return mapped or (found.project if found else None)
