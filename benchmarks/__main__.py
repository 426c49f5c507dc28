from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from benchmarks.corpus import SPARE_SESSIONS, build_corpora, parse_size
from benchmarks.measure import find_programs, measure
from benchmarks.table import markdown

ROWS = ("cold", "unchanged", "appended", "store", "reports", "hooks")
PEERS = ("agentsview", "ccusage", "floor")


def some_of(name: str, choices: tuple[str, ...], about: str) -> Callable[..., Any]:
    def chosen(_: click.Context, __: click.Parameter, value: str) -> set[str]:
        picked = set(value.split(",")) - {"none"}
        if unknown := picked - set(choices):
            raise click.BadParameter(f"no {', '.join(sorted(unknown))}; choose from {', '.join(choices)}")
        return picked

    return click.option(name, default=",".join(choices), show_default=True, callback=chosen, help=about)


@click.command()
@click.argument("source", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--sizes", default="350MB,1GB,10GB", show_default=True, help="`source` is the folder as it is.")
@click.option(
    "--work",
    required=True,
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where corpora and stores go. Corpora are reused, and hold the source's text unredacted.",
)
@some_of("--rows", ROWS, "What to measure; `none` only builds the corpora.")
@some_of("--peers", PEERS, "What to run beside etl, or `none`.")
@click.option("--repeats", type=click.IntRange(1, SPARE_SESSIONS), default=3, show_default=True)
@click.option("--etl", metavar="PATH", help="Default: beside this Python, else on PATH.")
@click.option("--agentsview", metavar="PATH", help="Default: on PATH (pip install agentsview).")
@click.option("--ccusage", metavar="PATH", help="Default: on PATH (npm install ccusage@20.0.24).")
def main(source: Path, sizes: str, work: Path, rows: set[str], peers: set[str], repeats: int, **given: str) -> None:
    """Build corpora from SOURCE, a projects folder of transcripts, and time etl beside its peers on each."""
    names = sizes.split(",")
    for name in names:
        parse_size(name)
    if work.is_relative_to(source) or source.is_relative_to(work):
        raise click.UsageError("SOURCE and --work must lie outside each other")
    programs = find_programs(given, peers) if rows else {}
    work.mkdir(mode=0o700, parents=True, exist_ok=True)
    corpora = build_corpora(source, names, work)
    if rows:
        click.echo(markdown([measure(corpus, programs, rows, repeats) for corpus in corpora], rows, repeats))


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
