"""A repository's branches, and how its commits hang together."""

import os
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from etl.errors import EtlError
from etl.files import file_stamp, read_text
from etl.git import git
from etl.projects import Repository
from etl.read.repository.objects import commits_named

# The newest commits of the default branch, and as many of the others, are all that is looked at.
MOST_WALKED = 50_000
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_REFS = "--format=%(objectname) %(refname) %(symref)"
_WALK = ("--no-replace-objects", "rev-list", "--timestamp", "--parents", "--ignore-missing", "--stdin")


class Link(NamedTuple):
    time: int
    parents: list[str]


@dataclass
class Graph:
    """The commits of a repository.

    `landed_by` gives, for each commit of the default branch, the first-parent commit that brought it there. `branches`
    gives each branch's tip and the commits that it adds. `loose` commits are on no branch, and `cut` ones lack their
    parents in a shallow clone. Commits before the time `horizon` were not looked at.
    """

    default_branch: str | None
    head: str
    commits: dict[str, Link]
    horizon: int
    cut: set[str]
    landed_by: dict[str, str] = field(default_factory=dict)
    branches: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    loose: set[str] = field(default_factory=set)


def stamps(folder: Path) -> dict[str, str]:
    """The stamps of the files and folders that change when a branch does.

    Git writes a ref by renaming a file, which changes the time of the ref's folder.
    """
    paths = [os.path.join(folder, name) for name in ("HEAD", "config", "packed-refs", "shallow", "reftable", "refs")]
    paths += [below for kind in ("heads", "remotes") for below, _, _ in os.walk(folder / "refs" / kind)]
    return {path: file_stamp(path) for path in paths}


def read_graph(found: Repository, named: Collection[str]) -> Graph | None:
    """None if it has no commit. `named` are the starts of hashes that may be on no branch."""
    root = found.root
    # When a .git folder is damaged, git goes on to the repository above it.
    if os.path.realpath(root / git(root, "rev-parse", "--git-dir").rstrip("\n")) != os.path.realpath(found.git):
        raise EtlError(f"git does not take {found.git} for a repository")
    tips, default = _tips(root)
    if default is None:
        return None
    commits = _walk(root, tips[default])
    own = [tip for tip in tips[default] if tip in commits]
    if not own:
        raise EtlError(f"{root} is damaged: git lacks the newest commit of its default branch")
    # The head is the local or the remote branch, whichever is ahead, or the newer if they have diverged.
    parents = {parent for link in commits.values() for parent in link.parents}
    head = max(own, key=lambda tip: (tip not in parents, commits[tip].time))
    horizon = min(link.time for link in commits.values()) if len(commits) == MOST_WALKED else 0
    cut = set(read_text(found.git / "shallow").split()) if (found.git / "shallow").is_file() else set()
    graph = Graph(default or None, head, commits, horizon, cut)
    for tip in own:
        _land(graph, tip)
    _add_others(graph, root, tips, {*_visited(found), *commits_named(root, named)}, own)
    return graph


def _add_others(graph: Graph, root: Path, tips: dict[str, list[str]], loose: set[str], own: list[str]) -> None:
    """Add the commits of other branches and of none.

    Those that share no history with the default branch, such as a site's pages, are left out.
    """
    aside = _walk(root, [*loose, *(tip for some in tips.values() for tip in some), *(f"^{tip}" for tip in own)])
    children = defaultdict(list)
    for one, link in aside.items():
        for parent in link.parents:
            children[parent].append(one)
    forks = [one for one in children if one in graph.commits or (graph.horizon and one not in aside)]
    related = {one: aside[one] for one in _reached(children, forks) if one in aside}
    graph.commits |= related
    graph.loose = related.keys() - graph.landed_by.keys()
    parents = {one: link.parents for one, link in related.items()}
    for name, some in tips.items():
        if known := [tip for tip in some if tip in graph.commits]:
            added = [one for one in _reached(parents, known) if one in related]
            graph.loose.difference_update(added)
            newest = max(known, key=lambda tip: graph.commits[tip].time)
            if name:
                graph.branches[name] = graph.head if name == graph.default_branch else newest, added


def _tips(root: Path) -> tuple[dict[str, list[str]], str | None]:
    """By branch, the remotes' tips and then the local one; and the default branch. A detached HEAD is named ""."""
    listed = git(root, "for-each-ref", _REFS, "refs/heads", "refs/remotes").split("\n")[:-1]
    refs = [(tip, _remote(ref), _branch(ref), target) for tip, ref, target in (line.split(" ") for line in listed)]
    remotes = sorted({remote for _, remote, _, _ in refs if remote})
    ours = [remote for remote in ("origin", "upstream") if remote in remotes] or remotes[:1]
    declared = [_branch(target) for own in ours for _, remote, _, target in refs if target and remote == own]
    current = _branch(git(root, "symbolic-ref", "-q", "HEAD", accepted=(0, 1)).strip())
    names = [name for _, remote, name, target in refs if not target and remote in (None, *ours)]
    default = next((name for name in (*declared, *_USUAL_DEFAULTS, current, *names) if name in names), None)

    tips: dict[str, list[str]] = defaultdict(list)
    for tip, remote, name, target in reversed(refs):
        if not target:
            # Somebody's fork has a branch of the default's name, too.
            tips[f"{remote}/{name}" if name == default and remote not in (None, *ours) else name].append(tip)
    if not current:
        tips[""] = commits_named(root, ["HEAD"])
    return tips, "" if default is None and not current else default


def _visited(found: Repository) -> list[str]:
    """Each commit that HEAD has been at, in any worktree. This finds those that were amended, rebased or squashed."""
    heads = ["HEAD", *(f"worktrees/{file.parent.name}/HEAD" for file in found.git.glob("worktrees/*/HEAD"))]
    return git(found.root, "rev-list", "--ignore-missing", "-g", *heads, "--", accepted=(0, 128, 129)).split()


def _remote(ref: str) -> str | None:
    return ref.split("/")[2] if ref.startswith("refs/remotes/") else None


def _branch(ref: str) -> str:
    return ref.split("/", 3 if _remote(ref) else 2)[-1]


def _walk(root: Path, revisions: Iterable[str]) -> dict[str, Link]:
    lines = git(root, *_WALK, f"--max-count={MOST_WALKED}", stdin="".join(f"{one}\n" for one in revisions))
    return {hash_: Link(int(time), parents) for time, hash_, *parents in map(str.split, lines.splitlines())}


def _land(graph: Graph, tip: str) -> None:
    """Fill `landed_by`. Each first-parent commit, oldest first, lands those of its ancestors that had not landed."""
    parents = {one: link.parents for one, link in graph.commits.items()}
    line = []
    while tip in parents:
        line.append(tip)
        tip = next(iter(parents[tip]), "")
    for commit in reversed(line):
        graph.landed_by |= {one: commit for one in _reached(parents, [commit], graph.landed_by) if one in parents}


def _reached(steps: Mapping[str, list[str]], starts: Iterable[str], stop: Container[str] = ()) -> list[str]:
    found: dict[str, None] = {}
    waiting = list(starts)
    while waiting:
        if (one := waiting.pop()) not in found and one not in stop:
            found[one] = None
            waiting += steps.get(one, ())
    return list(found)
