"""Score recall against the model-labelled questions in questions.toml.

Usage: python benchmarks/recall/score.py STORE [--semantic] [--show HALF]

STORE is a store of the public corpus. Each question is asked across all projects. An entry is right when it
holds every one of the question's `terms`. A question whose entry the rules no longer make active says nothing
about recall: it is counted apart.
"""

import argparse
import tomllib
from pathlib import Path

import etl

TOP = 5


def is_right(content: str, terms: list[str]) -> bool:
    return all(term.lower() in content.lower() for term in terms)


def score(half: dict, db: Path, semantic: bool, show: bool) -> str:
    def ask(question: str) -> list[str]:
        return [entry.content for entry in etl.recall(question, limit=TOP, semantic=semantic, db=db, all_projects=True)]

    with etl.connect(db) as con:
        active = [
            content for (content,) in con.execute("select content from knowledge where status = 'active'").fetchall()
        ]
    related = [case for case in half["related"] if any(is_right(content, case["terms"]) for content in active)]
    missed = [case["ask"] for case in related if not any(is_right(found, case["terms"]) for found in ask(case["ask"]))]
    answered = [question for question in half["unrelated"] if ask(question)]
    if show:
        print(*(f"missed: {q}" for q in missed), *(f"answered: {q}" for q in answered), sep="\n")
    return (
        f"right entry in the top {TOP}: {len(related) - len(missed)} of {len(related)}; "
        f"unrelated with any result: {len(answered)} of {len(half['unrelated'])}; "
        f"questions without an active entry: {len(half['related']) - len(related)}; active entries: {len(active)}"
    )


if __name__ == "__main__":
    halves = tomllib.loads(Path(__file__).with_name("questions.toml").read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("--semantic", action="store_true", help="fuse with embeddings")
    parser.add_argument("--show", choices=list(halves), help="list the mistakes in this half")
    options = parser.parse_args()
    for name, half in halves.items():
        print(f"{name}: {score(half, options.store, options.semantic, options.show == name)}")
