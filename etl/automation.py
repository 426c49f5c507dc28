"""What `etl setup` installs, and how each part stands: the hooks, the MCP server and the nightly run."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from etl.config import APP, load_config
from etl.errors import EtlError
from etl.hooks import plugin, settings
from etl.hooks.launch import Launch, launch_of
from etl.ledger import githook
from etl.mcp_server import registration
from etl.projects import repository
from etl.schedule import installation, state
from etl.schedule.job import DEFAULT_TIME, nightly_job, time_of_day
from etl.store.paths import PathLike, StorePaths, locate

State = Literal["absent", "working", "outdated", "blocked", "unreadable"]
NIGHTLY = "Nightly run"
_PROJECT_HOOKS = "Hooks of this project"


@dataclass(frozen=True)
class Part:
    """`standing` says how it stands, and `change` what `install` would do. `store` is the one that it names.

    It is "blocked" if it is installed, but something keeps it from working that installing again does not mend.
    """

    name: str
    state: State
    standing: str
    store: Path | None = None
    change: str = ""
    install: Callable[[], object] | None = None
    remove: Callable[[], object] | None = None


@dataclass(frozen=True)
class Survey:
    """Finds how each part stands.

    A part that is installed with another store keeps that store, unless it is gone, or `is_moving` asks to point all
    parts at `paths`.
    """

    paths: StorePaths
    is_moving: bool = False
    at: str | None = None
    """A new time for the nightly run."""

    def parts(self, *, asks_scheduler: bool = True) -> list[Part]:
        """The hooks of the working directory's repository are among them only if they are installed."""
        here = None
        with suppress(OSError):
            here = repository(Path.cwd())
        looks: dict[str, Callable[[str], Part | None]] = {"Hooks": self._user_hooks}
        file = settings.settings_file(here.worktree) if here else None
        if file and file.resolve() != settings.settings_file(None).resolve():
            looks[_PROJECT_HOOKS] = partial(self._hooks, file=file)
        if here:
            looks["Post-commit hook"] = partial(self._git_hook, worktree=here.worktree)
        looks["MCP server"] = self._server
        if asks_scheduler:
            looks[NIGHTLY] = self._nightly
        found = []
        for name, look in looks.items():
            try:
                found.append(look(name))
            except (EtlError, OSError) as error:
                if name != _PROJECT_HOOKS:  # Setup puts none there unasked, so that file is not our concern.
                    found.append(Part(name, "unreadable", str(error)))
        return [part for part in found if part]

    def _user_hooks(self, name: str) -> Part:
        file = settings.settings_file(None)
        if installed := self._hooks(name, file):
            return installed
        if self._has_plugin():
            return Part(name, "working", "provided by the plugin.")
        change = (
            "Each Claude Code session is told what earlier ones learned, and is stored when it ends.\n"
            f"This adds {len(settings.EVENTS)} hooks to {file}, and keeps all else in it."
        )
        return Part(name, "absent", "not installed.", None, change, partial(settings.install, file, self.paths.db))

    def _hooks(self, name: str, file: Path) -> Part | None:
        values = settings.load(file).value
        if not (hooks := list(settings.ours(values))):
            return None
        install, remove = partial(settings.install, file), partial(settings.remove, file)
        fault = "" if settings.are_current(hooks) else "the events or their form are not those of this version"
        part = self._installed(name, f"in {file}", [launch_of(hook.command) for hook in hooks], install, remove, fault)
        return _blocked(part, '"disableAllHooks" is set there.') if values.get("disableAllHooks") else part

    def _git_hook(self, name: str, worktree: Path) -> Part | None:
        if not (command := githook.installed_command(worktree)):
            return None
        install, remove = partial(githook.install, worktree), partial(githook.remove, worktree)
        return self._installed(name, f"in {worktree}", [launch_of(command)], install, remove)

    def _server(self, name: str) -> Part:
        file, entries = registration.servers_file(), registration.registered()
        obstacle = "" if registration.has_extra() else registration.NEEDS_EXTRA
        for key, command in entries.items():
            if not registration.is_ours(command):
                continue
            launch, fault = launch_of(command), ""
            if not launch:  # It was registered by hand, as `etl mcp`.
                launch = Launch(Path(sys.executable), Path(command[-1]) if "--db" in command else locate().db)
                fault = "" if shutil.which(command[0]) else f"the program named there is not found ({command[0]})"
            install, remove = partial(registration.register, key), partial(registration.unregister, key)
            part = self._installed(name, f"in {file}", [launch], install, remove, fault)
            return _blocked(replace(part, install=None), f"it {obstacle}") if obstacle else part
        if entries:
            return Part(name, "working", f'"{APP}" in {file} is an entry of your own, which setup leaves alone.')
        if self._has_plugin():
            part = Part(name, "working", "provided by the plugin.")
            return _blocked(part, f"it {obstacle}") if obstacle else part
        if obstacle:
            return Part(name, "absent", f"not installed. It {obstacle}")
        change = (
            "Agents can recall knowledge, look up fixes and query the facts.\n"
            f'This adds the server "{APP}" to {file}, and keeps all else in it.'
        )
        return Part(name, "absent", "not installed.", None, change, partial(registration.register, APP, self.paths.db))

    def _nightly(self, name: str) -> Part:
        remove = partial(installation.remove, self.paths)
        for holder in installation.holders(self.paths):
            words = installation.words_of(holder)
            launch = launch_of(words)
            noted = (launch and state.noted_time(StorePaths(launch.db))) or state.noted_time(self.paths)
            at = self.at or noted or DEFAULT_TIME
            fault = "" if holder.is_active() else "it is not active there"
            fault = fault or ("" if at == noted else f"its time is {noted or 'not on record'}")
            install = partial(_schedule, at, holder.name if holder.is_available() else None, words)
            where = f"in {holder.name}, for {at} every day"
            return self._installed(name, where, [launch], install, remove, fault)
        if not (scheduler := installation.choose(None)):
            standing = "not installed: no scheduler works here. `etl schedule install --print` shows the job."
            return Part(name, "absent", standing)
        at = self.at or state.noted_time(self.paths) or DEFAULT_TIME
        change = (
            "Transcripts are stored before Claude Code deletes them, which it does after 30 days.\n"
            f"This adds a job to {scheduler.name} that runs `etl nightly` at {at} every day.\n{scheduler.caveat}"
        )
        install = partial(_schedule, at, scheduler.name, [], self.paths.db)
        if state.noted_scheduler(self.paths):
            return Part(name, "outdated", "OUTDATED: the scheduler has lost the job.", None, change, install, remove)
        return Part(name, "absent", "not installed.", None, change, install)

    def _installed(
        self,
        name: str,
        where: str,
        launches: list[Launch | None],
        install: Callable[[Path], object],
        remove: Callable[[], object],
        fault: str = "",
    ) -> Part:
        named = next((launch.db for launch in launches if launch), None)
        db = named if named and os.path.isfile(named) and not self.is_moving else self.paths.db
        if fault := next(filter(None, (_fault(launch, db) for launch in launches)), fault):
            change = f"This replaces only what is ours there. It will run {sys.executable} on {db}"
            return Part(name, "outdated", f"OUTDATED {where}: {fault}.", named, change, partial(install, db), remove)
        elsewhere = "" if db == self.paths.db else f", with another store ({db})"
        return Part(name, "working", f"installed {where}{elsewhere}.", named, remove=remove)

    def _has_plugin(self) -> bool:
        """The plugin runs the `etl` on PATH, and names no store."""
        return plugin.is_enabled() and shutil.which("etl") is not None and self.paths == locate()


def survey_for_setup(db: PathLike | None, at: str | None) -> Survey:
    """Choose the store for setup.

    If the user names one, every part is pointed at it. Otherwise, if the default store does not exist yet, one that an
    installed part already uses is taken.
    """
    survey = Survey(locate(db), bool(db or os.environ.get("ETL_DB") or load_config().db), at)
    if survey.is_moving or survey.paths.db.exists():
        return survey
    in_use = next((part.store for part in survey.parts() if part.store and os.path.isfile(part.store)), None)
    return replace(survey, paths=locate(in_use))


def _fault(launch: Launch | None, db: Path) -> str:
    if launch is None:
        return "the command cannot be read"
    if launch.is_gone:
        return f"the Python named there is gone ({launch.python})"
    if not launch.is_this_installation:
        return f"the Python named there is that of another installation ({launch.python})"
    if os.path.realpath(launch.db) != os.path.realpath(db):
        return f"the store named there is {'another one' if os.path.isfile(launch.db) else 'gone'} ({launch.db})"
    return ""


def _blocked(part: Part, reason: str) -> Part:
    state: State = "outdated" if part.install else "blocked"
    return replace(part, state=state, standing=f"{part.standing.removesuffix('.')}, but {reason}")


def _schedule(at: str, scheduler: str | None, earlier: list[str], db: Path) -> None:
    paths = StorePaths(db)
    installation.install(paths, nightly_job(paths, *time_of_day(at), earlier), scheduler)
