"""Install, inspect and remove the nightly run. A user has one, whichever store it serves."""

from xml.parsers.expat import ExpatError

from etl.errors import EtlError
from etl.schedule import state
from etl.schedule.job import Job
from etl.schedule.schedulers import SCHEDULERS, Scheduler, native_schedulers
from etl.store.paths import StorePaths


def choose(name: str | None) -> Scheduler | None:
    """The named scheduler, else the best that works here."""
    if name is not None:
        return SCHEDULERS[name]
    return next((scheduler for scheduler in native_schedulers() if scheduler.is_available()), None)


def describe(job: Job, name: str | None = None) -> str:
    """What `install` would write; where no scheduler works, the form that is easiest to carry elsewhere."""
    return (choose(name) or native_schedulers()[-1]).describe(job)


def install(paths: StorePaths, job: Job, name: str | None = None) -> Scheduler:
    scheduler = choose(name)
    if scheduler is None:
        tried = " or ".join(scheduler.name for scheduler in native_schedulers())
        raise EtlError(f"No working {tried} was found. `etl schedule install --print` shows the job to run elsewhere.")
    paths.make_side()
    scheduler.install(job)
    earlier = SCHEDULERS.get(state.noted_scheduler(paths) or "")
    state.note_schedule(paths, scheduler.name, job.at)
    if earlier and earlier is not scheduler and earlier.is_installed():
        earlier.remove()
    return scheduler


def holders(paths: StorePaths) -> list[Scheduler]:
    """The schedulers that have the job, for whichever store."""
    return [scheduler for scheduler in _possible(paths) if scheduler.is_installed()]


def words_of(scheduler: Scheduler) -> list[str]:
    """The words of the scheduler's job, or none if an edit has made it unreadable."""
    try:
        return scheduler.words()
    except (ValueError, ExpatError):
        return []


def remove(paths: StorePaths) -> list[str]:
    """Returns the names of the schedulers that had the job."""
    found = holders(paths)
    for scheduler in found:
        scheduler.remove()
    state.drop_schedule(paths)
    return [scheduler.name for scheduler in found]


def status(paths: StorePaths) -> list[str]:
    """Our own record, checked against what the scheduler says."""
    lines = state.status_lines(paths)
    noted = state.noted_scheduler(paths)
    active = [scheduler.name for scheduler in _possible(paths) if scheduler.is_active()]
    if noted and noted not in active:
        lines[0] = f"Nightly run: installed, but NOT ACTIVE in {noted}. `etl schedule install` mends that."
    elif active and not noted:
        lines[0] = f"Nightly run: {active[0]} has one for another store. `etl schedule install` moves it to this one."
    return lines


def _possible(paths: StorePaths) -> list[Scheduler]:
    """A user may be barred from cron, which matters only if the job is there or would go there."""
    noted = state.noted_scheduler(paths)
    names = {noted, *(scheduler.name for scheduler in native_schedulers())}
    found: list[Scheduler] = []
    for scheduler in (scheduler for name, scheduler in SCHEDULERS.items() if name in names):
        try:
            scheduler.is_installed()
        except EtlError:
            if scheduler.name != noted and scheduler is not choose(None):
                continue
        found.append(scheduler)
    return found
