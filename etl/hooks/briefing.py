"""What a hook tells an agent at the start of its work."""

import time
from pathlib import Path

from etl.hooks import checkout, index
from etl.hooks.index import Row
from etl.hooks.marking import day, marked
from etl.projects import repository
from etl.retrieval.bm25 import match
from etl.retrieval.weights import Standing, factors, feedback_factor
from etl.store.paths import StorePaths
from etl.text import folded
from etl.words import concepts, needles, words

_MOST_NOTES = 10
_MOST_TOPIC_WORDS = 40
_MOST_RANKED = 300
_SHORTEST_WORD = 4
_BRANCH_WORDS = {"main", "master", "trunk", "develop", "feat", "feature", "bugfix", "hotfix", "chore", "worktree"}
_OPEN = ("in_progress", "open", "blocked")  # The most telling first.


def notes(paths: StorePaths, cwd: Path) -> str:
    """The entries that bear on the branch and the open beads, else the latest."""
    known, found = index.load(paths, cwd, "entries", "beads", "closed_beads"), repository(cwd)
    root, worktree = (found.root, found.worktree) if found else (cwd, cwd)
    entries = known["entries"]
    chosen = _about(_topic(root, worktree, known["beads"], known["closed_beads"]), entries) if entries else []
    if not chosen:
        trusted = (entry for entry in entries if feedback_factor(entry["helpful"], entry["harmful"]) >= 1)
        chosen = sorted(trusted, key=lambda entry: -entry["epoch"])
    return marked([f"- [{entry['key']}, {day(entry)}] {entry['content']}" for entry in chosen[:_MOST_NOTES]])


def _topic(root: Path, worktree: Path, seen_open: list[Row], seen_closed: list[Row]) -> str:
    beads = {bead["id"]: ("open", bead["title"], bead.get("epoch", 0)) for bead in seen_open}
    beads |= {bead["id"]: ("closed", "", bead["epoch"]) for bead in seen_closed}
    exported = checkout.beads(root) or checkout.beads(worktree)  # Worktrees share the main checkout's tracker.
    beads |= {name: bead for name, bead in exported.items() if name not in beads or bead[2] >= beads[name][2]}
    titles = [title for wanted in _OPEN for status, title, _ in beads.values() if status == wanted]
    named = [word for word in words(checkout.branch(worktree).replace("_", " ")) if word.lower() not in _BRANCH_WORDS]
    named += [word for title in titles[:_MOST_TOPIC_WORDS] for word in words(title)]
    telling = (word for word in named if len(word) >= _SHORTEST_WORD and not word.isdigit())
    return " ".join(list(dict.fromkeys(telling))[:_MOST_TOPIC_WORDS])


def _about(topic: str, entries: list[Row]) -> list[Row]:
    pieces = needles(topic)
    if not pieces:
        return []
    texts = [f"{entry['content']} {entry['keywords']}" for entry in entries]
    # Stemming every entry would take too long, so substrings choose the few that are worth it.
    hits = [sum(map(text.__contains__, pieces)) for text in map(folded, texts)]
    likely = sorted((position for position, count in enumerate(hits) if count), key=lambda position: -hits[position])
    likely = likely[:_MOST_RANKED]
    scored, now = [], time.time()
    for position, found in match(concepts(topic, synonyms=False), [texts[at] for at in likely], len(entries)).items():
        if found.words >= 1:
            entry, score = entries[likely[position]], found.score
            for factor in factors(Standing(*(entry[field] for field in Standing._fields)), set(), now).values():
                score *= factor
            scored.append((-score, entry["key"], entry))
    return [entry for *_, entry in sorted(scored, key=lambda each: each[:2])]
