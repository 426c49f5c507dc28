"""etl query, why and rules."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from etl.cli.options import PATH, db_option, format_options, formats
from etl.cli.output import note, print_json, print_rows, say
from etl.config import load_config
from etl.datalog.evaluate import Limits
from etl.errors import EtlError
from etl.files import encoding_of
from etl.store.paths import locate
from etl.text import valid_text


@click.command()
@click.argument("datalog")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Leave out facts that are less sure.")
@click.option(
    "--max-rows", type=click.IntRange(1, 10**12), default=Limits.rows, show_default=True, help="Refuse more rows."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 10**6, min_open=True),
    default=Limits.seconds,
    show_default=True,
    metavar="SECONDS",
    help="Stop after this long.",
)
@db_option
@format_options
def query(datalog: str, min_confidence: float, max_rows: int, timeout: float, db: Path | None, format: str) -> None:
    """Answer a Datalog query.

    DATALOG is a goal, with any clauses that it needs before it, or - to read standard input. Every predicate, table and
    view of the store is an atom.

    \b
    etl query 'connects_to_host(Action, Host)'
    etl query 'N = count { used_tool(_, Tool) }, N > 10, Tool != "Read"'
    etl query 'later(A,B) :- next_action(A,B).
               later(A,C) :- later(A,B), later(B,C).  ?- later(A,B).'
    """
    from etl.asking.datalog import ask_store

    if datalog == "-":
        data = sys.stdin.buffer.read()
        datalog = data.decode(encoding_of(data), errors="replace")
    answer = ask_store(db, datalog, min_confidence, Limits(seconds=timeout, rows=max_rows))
    if answer.columns or format not in ("table", "csv"):
        print_rows(answer.dicts(), format, answer.columns)
    else:
        say("yes" if answer.rows else "no")


@click.command()
@click.argument("id")
@db_option
@formats("text", "json")
def why(id: str, db: Path | None, format: str) -> None:
    """Show how a fact, a knowledge entry, a ledger entry or a row of drift was derived.

    ID is a fact_id, a knowledge key, a ledger id, or a requirement as SPEC:LINE, where SPEC is a checked spec's path or
    a plan's spec_path. The answer is a tree of rules and premises, down to the transcript's file, line and words.
    """
    from etl.drift.explain import explain_drift
    from etl.engine.proofs import Prover
    from etl.engine.reading import connect
    from etl.knowledge.explain import explain_entry
    from etl.ledger.explain import explain_work

    name = valid_text(id).strip()
    with connect(db) as con:
        prover = Prover(
            con,
            {
                "knowledge": lambda prover, row: explain_entry(prover, row["key"]),
                "ledger": lambda prover, row: explain_work(prover, row["id"]),
                "drift": lambda prover, row: explain_drift(prover, f"{row['spec_path']}:{row['line']}"),
            },
        )
        ways = (Prover.explain, explain_entry, explain_drift, explain_work)
        if proof := next(filter(None, (explain(prover, name) for explain in ways)), None):
            text = "\n".join(proof.lines())
            more = {"key": id, "text": text} if proof.kind == "entry" else {}
            return print_json(asdict(proof) | more) if format == "json" else say(text)
        sent = con.execute('select "user" from facts where store_id is not null and fact_id = ?', [name])
        if users := sent.fetchall():
            raise EtlError(f"the fact {name} was merged from {users[0][0]}, whose store has its evidence")
    raise EtlError(
        f'no fact or knowledge entry has the id "{name}", nor a ledger entry or a requirement (SPEC:LINE);'
        ' list some with: etl sql "from facts limit 20"'
    )


@click.group()
def rules() -> None:
    """List the rules, or check them against their examples."""


@rules.command("list")
@db_option
@format_options
def list_(db: Path | None, format: str) -> None:
    """List the rules with their tier and yield.

    These are the rules of the last run. A fact that several rules derive counts for the surest.
    """
    from etl.engine.compile import compile_packs
    from etl.engine.layout import stored_graph
    from etl.engine.listing import list_rules
    from etl.engine.packs import pack_files
    from etl.engine.reading import connect

    if locate(db).db.exists():
        with connect(db) as con:
            found = list_rules(stored_graph(con), con)
    else:
        config = load_config()
        found = list_rules(compile_packs(config, pack_files(config.rules)).graph, None)
        note("There is no store yet, so no rule has any facts. Start with: etl run")
    print_rows(
        found, format, ["name", "tier", "confidence", "facts", "scope", "predicates"] if format == "table" else None
    )


@rules.command()
@click.argument("folders", nargs=-1, type=PATH, metavar="[DIR]...")
@click.option("--rules", "more", multiple=True, type=PATH, metavar="DIR", help="The same as DIR.")
@db_option
@format_options
def check(folders: tuple[Path, ...], more: tuple[Path, ...], db: Path | None, format: str) -> None:
    """Check packs: their rules with their examples, and their tables, views and questions.

    Checks the built-in pack, the config file's and each DIR. The store is neither read nor changed.
    Exits with 1 on an error; warnings pass.
    """
    from etl.engine.check import check_packs

    findings = check_packs([*load_config().rules, *folders, *more])
    if format == "table":
        for found in findings:
            if found.subject == "file":
                say(f"{found.level}: {found.message}")
            elif found.level != "ok":
                example = "" if found.subject == "lint" else f", {found.subject}"
                say(f'{found.place}: {found.level}: rule "{found.rule}"{example}: {found.message}')
    else:
        print_rows(map(asdict, findings), format)
    passed, warnings, errors = (sum(found.level == level for found in findings) for level in ("ok", "warning", "error"))
    (say if format == "table" else note)(f"Examples passed: {passed}. Errors: {errors}. Warnings: {warnings}.")
    if errors:
        sys.exit(1)
