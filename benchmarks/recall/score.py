"""Score recall against model-labelled questions.

Usage: python benchmarks/recall/score.py STORE [--semantic] [--questions FILE] [--show]

STORE is a store of the public corpus. Each question is asked across all projects. A question whose entry the rules
do not make active says nothing about recall: it is counted apart.
"""

import argparse
import tomllib
from pathlib import Path

import etl

TOP = 5


def is_right(content: str, terms: list[str]) -> bool:
    return all(any(form in content.lower() for form in term.lower().split("|")) for term in terms)


def score(questions: dict, db: Path, semantic: bool, show: bool) -> str:
    def ask(question: str) -> list[str]:
        return [entry.content for entry in etl.recall(question, limit=TOP, semantic=semantic, db=db, all_projects=True)]

    with etl.connect(db) as con:
        active = [text for (text,) in con.execute("select content from knowledge where status = 'active'").fetchall()]
    related = [case for case in questions["related"] if any(is_right(text, case["terms"]) for text in active)]
    missed = [case["ask"] for case in related if not any(is_right(text, case["terms"]) for text in ask(case["ask"]))]
    answered = [question for question in questions["unrelated"] if ask(question)]
    if show:
        print(*(f"missed: {q}" for q in missed), *(f"answered: {q}" for q in answered), sep="\n")
    return (
        f"right entry in the top {TOP}: {len(related) - len(missed)} of {len(related)}\n"
        f"unrelated questions with any result: {len(answered)} of {len(questions['unrelated'])}\n"
        f"questions without an active entry: {len(questions['related']) - len(related)}\n"
        f"active entries: {len(active)}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("--semantic", action="store_true", help="fuse with embeddings")
    parser.add_argument("--questions", type=Path, default=Path(__file__).with_name("held_out.toml"))
    parser.add_argument("--show", action="store_true", help="list the mistakes")
    options = parser.parse_args()
    print(score(tomllib.loads(options.questions.read_text("utf-8")), options.store, options.semantic, options.show))
