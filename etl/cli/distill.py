"""`etl distill`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from etl.cli.options import PATH, formats, scope_options
from etl.cli.output import note, print_json, say, warn
from etl.errors import EtlError
from etl.files import write_atomic
from etl.text import counted, dollars, to_json

if TYPE_CHECKING:
    from etl.distill.answers import Tally
    from etl.distill.costs import Estimate

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask before the first request to a model.")


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would be sent, where, and at what cost.")
@click.option("--export", "export_to", type=PATH, metavar="FILE", help="Write the requests to FILE; - prints them.")
@click.option("--import", "import_from", type=PATH, metavar="FILE", help="Take in the answers to exported requests.")
@click.option("--model", metavar="NAME", help="Default: the config file's, else haiku.")
@click.option("--base-url", metavar="URL", help="An OpenAI-compatible endpoint, in place of `claude -p`.")
@click.option("--budget-usd", type=click.FloatRange(0), metavar="DOLLARS", help="The most to spend. Default: 2.")
@click.option("--since", metavar="DATE", help="Only work from this time on: 2026-03-02, 2026-03 or 7d.")
@click.option("--session", "sessions", multiple=True, metavar="ID", help="Only this session, even if it is not over.")
@click.option("--kind", "kinds", multiple=True, metavar="NAME", help="Only knowledge, ledger, epic, drift or yours.")
@yes_option
@formats("text", "json")
@scope_options
def distill(
    dry_run: bool,
    export_to: Path | None,
    import_from: Path | None,
    model: str | None,
    base_url: str | None,
    budget_usd: float | None,
    yes: bool,
    format: str,
    db: Path | None,
    **scope: Any,
) -> None:
    """Have a model read what the rules cannot.

    It writes knowledge entries and ledger entries, and judges drift. Requests hold redacted text, and go newest first.
    Answers are kept, so nothing is paid for twice. An answer counts only where the archive supports it.
    """
    if dry_run + (export_to is not None) + (import_from is not None) > 1:
        raise click.UsageError("give only one of --dry-run, --export and --import")
    from etl.distill import runs
    from etl.distill.costs import estimate
    from etl.distill.pending import pending, worded
    from etl.distill.selecting import select, settings_with
    from etl.ledger.reading import current_store

    settings = settings_with(model=model, base_url=base_url, budget_usd=budget_usd)
    if import_from is not None:
        tell(runs.import_file(import_from, db), format)
    elif export_to is not None:
        with current_store(db) as con:
            requests = worded(con, pending(con, select(con, settings, **scope)))
        text = "".join(f"{to_json(request.as_line())}\n" for request in requests)
        if str(export_to) == "-":
            click.echo(text.encode(), nl=False)
        else:
            write_atomic(export_to, text, private=True)
            note(f"Wrote {counted(len(requests), 'request')} to {export_to}.")
    elif dry_run:
        with current_store(db) as con:
            planned = estimate(con, pending(con, select(con, settings, **scope)), settings)
        print_json(planned) if format == "json" else say(_described(planned))
    else:
        tell(runs.answer_pending(db, settings, lambda con: [select(con, settings, **scope)], *watching(yes)), format)


def watching(yes: bool) -> "tuple[Callable[[Estimate], None], Callable[[int, int, float], None]]":
    """Two callbacks for a run: one that asks before the first request, and one that shows progress."""

    def agree(planned: "Estimate") -> None:
        note(_described(planned))
        if not yes and not click.confirm("Send them?", err=True):
            raise EtlError("nothing was sent; --yes sends without asking")

    def show(done: int, total: int, spent: float) -> None:
        end = "\r" if sys.stderr.isatty() else "\n"
        click.echo(f"Request {done + 1:,} of {total:,}, {dollars(spent)} spent  {end}", err=True, nl=False)

    return agree, show


def _described(planned: "Estimate") -> str:
    if not planned.requests:
        return "Nothing is pending."
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in planned.kinds.items())
    cost = "at an unknown price" if planned.cost_usd is None else f"about {dollars(planned.cost_usd)}"
    share = "all" if planned.within_budget == planned.requests else f"the newest {planned.within_budget:,}"
    covers = f", which covers {share}" * (planned.cost_usd is not None)
    return (
        f"{counted(planned.requests, 'request')} ({kinds}): about {planned.input_tokens:,} tokens, {cost}.\n"
        f"Redacted text of your sessions would go to {planned.destination}.\n"
        f"The budget is {dollars(planned.budget_usd)}{covers}."
    )


def tell(tally: "Tally", format: str, write: Callable[[str], None] = say) -> None:
    for warning in tally.warnings:
        warn(warning)
    if format == "json":
        return print_json(tally)
    if not (tally.answered or tally.skipped or tally.pending or tally.warnings):
        return write("Nothing is pending.")
    counts = {
        f"{tally.void:,} voided": tally.void,
        f"{tally.doubted:,} doubted": tally.doubted,
        f"{counted(tally.skipped, 'answer')} already stored": tally.skipped,
        f"{dollars(tally.cost_usd)} spent": tally.cost_usd,
        f"{counted(tally.pending, 'request')} still pending": tally.pending,
    }
    stored = f"Stored {counted(tally.answered, 'answer')} with {counted(tally.items, 'item')}"
    return write("; ".join([stored, *(text for text, count in counts.items() if count)]) + ".")
