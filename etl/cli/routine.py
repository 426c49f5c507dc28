"""What runs without being asked: hooks, the MCP server and the nightly run."""

from pathlib import Path

import click

from etl.cli.options import db_option, stacked
from etl.cli.output import note, say, warn
from etl.config import load_config
from etl.errors import EtlError
from etl.hooks import events, settings
from etl.mcp_server import registration
from etl.projects import repository
from etl.read.sources import default_roots
from etl.schedule.job import DEFAULT_TIME, nightly_job, time_of_day
from etl.store.paths import locate

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
place_options = stacked(
    click.option("--user", is_flag=True, help="The user's settings.json, for every project."),
    click.option("--project", type=_FOLDER, metavar="DIR", help="DIR/.claude/settings.json, for one project."),
    click.option("--git", is_flag=True, help="The repository's post-commit hook, which feeds the ledger."),
    db_option,
)


def checked_time(_: click.Context, __: click.Parameter, at: str | None) -> str | None:
    try:
        return at if at is None else "{:02}:{:02}".format(*time_of_day(at))
    except EtlError as error:
        raise click.BadParameter(str(error)) from error


@click.group()
def hooks() -> None:
    """Give each Claude Code session what earlier ones learned, and store it when it ends."""


@hooks.command("install")
@place_options
def install_hooks(user: bool, project: Path | None, git: bool, db: Path | None) -> None:
    """Add the hooks, keeping all other settings. With no option: --user.

    To silence one, set start, prompt, read or fix to false under [hooks] in the config file.
    """
    from etl.ledger import githook

    if user and project:
        raise click.UsageError("give --user or --project, not both")
    store = locate(db).db
    if git:
        say(githook.install(project or Path.cwd(), store))
    if user or project or not git:
        file = settings.settings_file(project)
        say(f"{'Installed the hooks' if settings.install(file, store) else 'The hooks are already'} in {file}")
        note(f"They use {store}, from the next Claude Code session on.")
        if project:
            note("They name paths on this machine, so they will not work for others who check this file out.")


@hooks.command("remove")
@place_options
def remove_hooks(user: bool, project: Path | None, git: bool, db: Path | None) -> None:
    """Take the hooks out, keeping all other settings.

    With no option: the user's, and those of the working directory's repository. With --project: its git hook too.
    """
    from etl.ledger import githook

    is_everywhere = not (user or project or git)
    here = repository(project or Path.cwd())
    files = [settings.settings_file(None)] if user or is_everywhere else []
    if project or is_everywhere:
        files.append(settings.settings_file(project or (here.worktree if here else Path.cwd())))
    removed = [f"the hooks from {file}" for file in files if settings.remove(file)]
    if (git or (here and (project or is_everywhere))) and githook.remove(project or Path.cwd()):
        removed.append("the post-commit hook")
    say("\n".join(f"Removed {what}" for what in removed) or "There were no hooks to remove.")


@click.command()
@click.argument("event")
@click.option("--plugin", is_flag=True, help="For the plugin: do nothing if an installed hook answers this event.")
@db_option
def hook(event: str, plugin: bool, db: Path | None) -> None:
    """Answer a Claude Code event, given as JSON on stdin. Always exits 0.

    EVENT is SessionStart, SubagentStart, UserPromptSubmit, PostToolUse, PostToolUseFailure, SubagentStop or SessionEnd.
    `etl hooks install` has Claude Code call this.
    """
    events.main([event, *["--plugin"] * plugin, *(["--db", str(db)] if db else [])])


@click.command()
@db_option
def mcp(db: Path | None) -> None:
    """Serve recall, fixes, the ledger, SQL and Datalog to an agent, over stdio.

    `etl setup` registers it with Claude Code. Other clients start it as: etl mcp
    """
    if not registration.has_extra():
        raise EtlError(f"The MCP server {registration.NEEDS_EXTRA}")
    from etl.mcp_server.server import serve

    serve(locate(db).db)


@click.command()
@db_option
def nightly(db: Path | None) -> None:
    """Do the scheduled job now: extract, then refresh the exports of the projects under [nightly] in the config."""
    from etl.schedule.nightly import nightly as run_nightly

    night = run_nightly(db)
    for step in night.done:
        say(f"Done: {step}")
    if night.problems:
        raise EtlError("\n  ".join(["The nightly run failed in part:", *night.problems]))


@click.group()
def schedule() -> None:
    """Run the extraction every night, before Claude Code deletes old transcripts."""


@schedule.command("install")
@click.option(
    "--at",
    default=DEFAULT_TIME,
    show_default=True,
    metavar="HH:MM",
    callback=checked_time,
    help="The local time.",
)
@click.option("--print", "only_print", is_flag=True, help="Show what would be installed, and install nothing.")
@click.option(
    "--scheduler",
    type=click.Choice(("systemd", "cron", "launchd", "schtasks")),
    help="Default: systemd, else cron; launchd on macOS; schtasks on Windows.",
)
@db_option
def install_schedule(at: str, only_print: bool, scheduler: str | None, db: Path | None) -> None:
    """Have the system's scheduler run `etl nightly` every day, in place of any earlier schedule."""
    from etl.schedule import installation

    paths = locate(db)
    job = nightly_job(paths, *time_of_day(at))
    if only_print:
        say(installation.describe(job, scheduler).rstrip())
        return
    chosen = installation.install(paths, job, scheduler)
    say(f"Scheduled for {job.at} every day with {chosen.name}, into {paths.db}")
    note(chosen.caveat)
    config = load_config()
    if roots := [str(root) for root in default_roots(config) if root.exists()]:
        note(f"It reads {', '.join(dict.fromkeys(roots))}.")
    else:
        warn(f"no folder of transcripts was found, so the run will fail. Name one as `roots` in {config.path}")


@schedule.command("status")
@db_option
def schedule_status(db: Path | None) -> None:
    """Show whether the nightly run is scheduled, and how the last one went."""
    from etl.schedule import installation

    say("\n".join(installation.status(locate(db))))


@schedule.command("remove")
@db_option
def remove_schedule(db: Path | None) -> None:
    """Take the nightly run out of the scheduler. The store stays."""
    from etl.schedule import installation

    holders = installation.remove(locate(db))
    say(f"Removed the nightly run from {' and '.join(holders)}." if holders else "No nightly run was scheduled.")
