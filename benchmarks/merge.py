"""Time the merge of a team's bundles, and the reports over it: python -m benchmarks.merge SOURCE --work DIR"""

import hashlib
import os
import shutil
import statistics
import sys
from pathlib import Path

import click
import duckdb

from benchmarks.measure import timed
from etl.team.bundle import MANIFEST, Manifest, TableFile, table_file

TEAM_SIZE = 10
# Each copy has ids of its own, as long and as hard to compress as real ones, so that no row is dropped as a repeat.
_MACROS = """
create macro own(id) as left(md5(id || getvariable('copy')), greatest(length(id), 16));
create macro own_if_id(text) as if(regexp_matches(text, '^(toolu_|[0-9a-f]{8}-)'), own(text), text);
create macro shared(project) as project || '-' || getvariable('team');
"""
_VARIED = {
    "sessions": "own(session_id) as session_id, shared(root) as root",
    "usage": "own(session_id) as session_id, own(response_id) as response_id, own(task_id) as task_id,"
    " own_if_id(entry_id) as entry_id",
    "ledger": "own_if_id(id) as id, list_transform(sessions, lambda id: own(id)) as sessions",
    "knowledge": "key || '-' || getvariable('copy') as key, content || ' ' || getvariable('copy') as content,"
    " list_transform(sessions, lambda id: own(id)) as sessions",
    "facts": "own(session_id) as session_id, own(fact_id) as fact_id, own_if_id(subject) as subject,"
    " own_if_id(object) as object, list_transform(arguments, lambda text: own_if_id(text)) as arguments",
}


def write_copies(bundle: Path, out: Path, count: int) -> None:
    """Bundles of `count` people. Each ten of them work in the same projects, on the same beads and branches."""
    told = Manifest.model_validate_json((bundle / MANIFEST).read_bytes())
    con = duckdb.connect()
    con.execute(f"set timezone = 'UTC'; {_MACROS}")
    for table in told.tables:
        con.read_parquet(str(table_file(bundle, table, told.store_id)), hive_partitioning=False).to_table(table)
    for number in range(count):
        user, store_id, tables = f"user{number:03}", f"s{number:016x}", {}
        con.execute(f"set variable copy = '{user}'; set variable team = '{number // TEAM_SIZE}'")
        for table, varied in _VARIED.items():
            query = f"select * replace ('{user}' as user, shared(project) as project, {varied}) from {table}"
            file = table_file(out / user, table, store_id)
            file.parent.mkdir(parents=True)
            con.sql(query).write_parquet(str(file), compression="zstd")
            tables[table] = TableFile(
                rows=told.tables[table].rows, sha256=hashlib.sha256(file.read_bytes()).hexdigest()
            )
        copy = told.model_copy(update={"user": user, "store_id": store_id, "tables": tables})
        (out / user / MANIFEST).write_text(copy.model_dump_json())


@click.command()
@click.argument("source", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--work", required=True, type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--bundles", "count", type=click.IntRange(1), default=100, show_default=True)
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True)
def main(source: Path, work: Path, count: int, repeats: int) -> None:
    """Merge bundles, each the size of SOURCE's, into a store that has read SOURCE. --work keeps them for next time."""
    home, own, team = work / "merge-home", work / "merge-own", work / "merge-team"
    bundles = work / f"merge-{count}-bundles"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)

    def etl(store: Path, *arguments: object) -> tuple[float, float, int]:
        before = sum(os.times()[2:4])
        command = [sys.executable, "-m", "etl", *map(str, arguments)]
        sample = timed(command, home, {"ETL_DB": str(store / "facts.duckdb")})
        return sample.seconds, sum(os.times()[2:4]) - before, sample.memory

    def show(name: str, samples: list[tuple[float, float, int]]) -> None:
        seconds, cpu, memory = map(statistics.median, zip(*samples, strict=True))
        click.echo(f"| {name} | {seconds:.1f} s | {cpu:.1f} s | {memory / 1e6:.0f} MB |")

    etl(own, "run", source)
    if not bundles.exists():
        draft = work / "merge-draft"
        shutil.rmtree(draft, ignore_errors=True)
        etl(own, "export", "facts", "--all-projects", "--out", draft / "own")
        write_copies(draft / "own", draft / "copies", count)
        (draft / "copies").rename(bundles)

    click.echo(f"| Median of {repeats} | Wall time | CPU time | Peak memory |\n|---|---|---|---|")
    merges = []
    for _ in range(repeats):
        shutil.rmtree(team, ignore_errors=True)
        shutil.copytree(own, team)
        merges.append(etl(team, "merge", bundles))
    show(f"`etl merge` of {count} bundles", merges)
    with duckdb.connect(team / "facts.duckdb", read_only=True) as con:
        [(project,)] = con.execute(
            "select project from usage group by all order by count(*) desc, 1 limit 1"
        ).fetchall()
        counts = [con.execute(f"select count(*) from {name}").fetchall()[0][0] for name in _VARIED]
    commands = {
        "merge` of the same again": ["merge", bundles],
        "cost --by user`": ["cost", "--by", "user"],
        "cost`": ["cost"],
        "ledger stats --by user`": ["ledger", "stats", "--by", "user"],
        "ledger list --limit 20`": ["ledger", "list", "--limit", "20"],
        "recall`, the largest project": ["recall", "why do the tests fail", "--project", project],
        "recall`, all projects": ["recall", "why do the tests fail"],
        "sql`, facts by user and predicate": ["sql", "select user, predicate, count(*) from facts group by all"],
        "remember`, which writes": ["remember", "Run the linter before each commit.", "--project", project],
        "report`": ["report", "--out", work / "merge-report.html"],
    }
    for name, arguments in commands.items():
        show(f"`etl {name}", [etl(team, *arguments) for _ in range(repeats)])
    rows = ", ".join(f"{name} {rows:,}" for name, rows in zip(_VARIED, counts, strict=True))
    click.echo(f"\nRows: {rows}. The store has {(team / 'facts.duckdb').stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.merge")
