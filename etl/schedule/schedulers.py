"""The schedulers of each system, behind one interface."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from itertools import pairwise
from pathlib import Path
from xml.sax.saxutils import escape, unescape

from etl.errors import EtlError
from etl.files import read_text, write_atomic
from etl.schedule.job import NAME, Job

_WAIT_SECONDS = 30
_WINDOWS_TASK = """\
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2020-01-01T{at}:00</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions>
    <Exec>
      <Command>{program}</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"""


class Scheduler(ABC):
    name: str
    program: str
    caveat: str
    """When the job will not run, in words for the person who installs it."""

    def is_available(self) -> bool:
        return shutil.which(self.program) is not None

    @abstractmethod
    def describe(self, job: Job) -> str:
        """What `install` would write."""

    @abstractmethod
    def install(self, job: Job) -> None: ...

    @abstractmethod
    def is_installed(self) -> bool:
        """Whether anything of ours is there to remove."""

    @abstractmethod
    def words(self) -> list[str]:
        """The installed job as a shell would be given it: each NAME=VALUE, then the command."""

    def is_active(self) -> bool:
        """Whether the scheduler itself says that it will run the job."""
        return self.is_installed()

    @abstractmethod
    def remove(self) -> None: ...

    def _call(self, *arguments: str, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[bytes]:
        command = [self.program, *arguments]
        try:
            done = subprocess.run(
                command,
                input=os.fsencode(stdin),
                capture_output=True,
                timeout=_WAIT_SECONDS,
                env={**os.environ, "LC_ALL": "C"},
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            done = subprocess.CompletedProcess(command, 127, b"", str(error).encode())
        if check and done.returncode:
            raise _failure(done)
        return done


def _failure(done: subprocess.CompletedProcess[bytes]) -> EtlError:
    reason = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
    return EtlError(
        f"`{shlex.join(done.args)}` failed: {reason}\n"
        "`etl schedule install --print` shows the job to set up by hand, and --scheduler picks another scheduler."
    )


class Systemd(Scheduler):
    name = "systemd"
    program = "systemctl"
    caveat = "A missed run is made up on waking or at login. To run while logged out: loginctl enable-linger"
    _timer = f"{NAME}.timer"

    def is_available(self) -> bool:
        # Containers and WSL often have the program but no user manager.
        return self._call("--user", "show-environment", check=False).returncode == 0

    def describe(self, job: Job) -> str:
        return "\n".join(f"# {file}\n{text}" for file, text in self.units(job).items())

    def units(self, job: Job) -> dict[Path, str]:
        program, *arguments = job.command
        # Variables are expanded in the arguments, but not in the program's path.
        command = " ".join(map(self._quote, [program, *(argument.replace("$", "$$") for argument in arguments)]))
        variables = "".join(f"Environment={self._quote(f'{k}={v}')}\n" for k, v in job.environment.items())
        head = "[Unit]\nDescription=Extract facts from Claude Code transcripts\n\n"
        calendar = f"OnCalendar=*-*-* {job.at}:00\nPersistent=true\n"
        service, timer = self._files()
        return {
            service: f"{head}[Service]\nType=oneshot\n{variables}ExecStart={command}\nNice=10\n",
            timer: f"{head}[Timer]\n{calendar}\n[Install]\nWantedBy=timers.target\n",
        }

    def install(self, job: Job) -> None:
        for file, text in self.units(job).items():
            write_atomic(file, text)
        self._call("--user", "daemon-reload")
        self._call("--user", "enable", "--now", self._timer)

    def is_installed(self) -> bool:
        return any(file.exists() for file in self._files())

    def words(self) -> list[str]:
        service, _ = self._files()
        quoted = re.findall(r'"((?:\\.|[^"\\])*)"', read_text(service) if service.exists() else "")
        words = [re.sub(r"\\(.)", r"\1", word).replace("%%", "%") for word in quoted]
        return [word.replace("$$", "$") if before == "--db" else word for before, word in pairwise(["", *words])]

    def is_active(self) -> bool:
        return self.is_installed() and self._call("--user", "is-active", self._timer, check=False).returncode == 0

    def remove(self) -> None:
        self._call("--user", "disable", "--now", self._timer, check=False)
        for file in self._files():
            file.unlink(missing_ok=True)
        self._call("--user", "daemon-reload", check=False)

    def _files(self) -> tuple[Path, Path]:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
        return folder / f"{NAME}.service", folder / self._timer

    @staticmethod
    def _quote(word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


class Cron(Scheduler):
    name = "cron"
    program = "crontab"
    caveat = "cron skips a run while the machine sleeps: choose a time at which it is awake (--at HH:MM)."
    _mark = f" # {NAME}"

    def describe(self, job: Job) -> str:
        variables = " ".join(f"{name}={shlex.quote(value)}" for name, value in job.environment.items())
        command = f"{variables} {shlex.join(job.command)} >{shlex.quote(str(job.output))} 2>&1"
        # cron takes a bare % for a line break. Some crons keep the escape, so it stands outside the quotes.
        command = re.sub(r"'[^']*'|\"'\"|%", self._escape_percent, command)
        return f"{job.minute} {job.hour} * * * {command}{self._mark}\n"

    def install(self, job: Job) -> None:
        self._call("-", stdin=self._others() + self.describe(job))

    def is_installed(self) -> bool:
        return self.is_available() and any(line.endswith(self._mark) for line in self._lines())

    def words(self) -> list[str]:
        return shlex.split(next(line for line in self._lines() if line.endswith(self._mark)))

    def is_active(self) -> bool:
        return self.is_available() and any(line.endswith(self._mark) and line[0] != "#" for line in self._lines())

    def remove(self) -> None:
        self._call("-", stdin=self._others())

    def _others(self) -> str:
        return "".join(f"{line}\n" for line in self._lines() if not line.endswith(self._mark))

    def _lines(self) -> list[str]:
        done = self._call("-l", check=False)
        # Taking any other failure for an empty table would erase the user's jobs.
        if done.returncode and not re.search(rb"(?i)no crontab|can't open.*no such file|^\s*\Z", done.stderr.strip()):
            raise _failure(done)
        table = os.fsdecode(done.stdout)
        return table.removesuffix("\n").split("\n") if table else []

    @staticmethod
    def _escape_percent(piece: re.Match[str]) -> str:
        return "\\%" if piece[0] == "%" else piece[0].replace("%", "'\\%'")


class Launchd(Scheduler):
    name = "launchd"
    program = "launchctl"
    caveat = "A run missed in sleep is made up on waking; one missed while shut down or logged out is not."
    _label = f"local.{NAME}"

    def describe(self, job: Job) -> str:
        agent = {
            "Label": self._label,
            "ProgramArguments": job.command,
            "EnvironmentVariables": job.environment,
            "StartCalendarInterval": {"Hour": job.hour, "Minute": job.minute},
            "ProcessType": "Background",
            "StandardOutPath": str(job.output),
            "StandardErrorPath": str(job.output),
        }
        return plistlib.dumps(agent).decode()

    def install(self, job: Job) -> None:
        self.remove()  # launchd keeps the definition that it has loaded.
        write_atomic(self._file(), self.describe(job))
        self._call("bootstrap", self._domain(), str(self._file()))

    def is_installed(self) -> bool:
        return self._file().exists()

    def words(self) -> list[str]:
        agent = plistlib.loads(self._file().read_bytes())
        return [*map("=".join, agent.get("EnvironmentVariables", {}).items()), *agent.get("ProgramArguments", [])]

    def is_active(self) -> bool:
        service = f"{self._domain()}/{self._label}"
        return self.is_installed() and self._call("print", service, check=False).returncode == 0

    def remove(self) -> None:
        self._call("bootout", f"{self._domain()}/{self._label}", check=False)
        self._file().unlink(missing_ok=True)

    def _file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self._label}.plist"

    @staticmethod
    def _domain() -> str:
        return f"gui/{os.getuid()}"


class Schtasks(Scheduler):
    name = "schtasks"
    program = "schtasks"
    caveat = "It runs while you are logged in, on battery too. A missed run is made up soon after."

    def describe(self, job: Job) -> str:
        # The options of schtasks cannot lift its default of running on mains power only. A definition can.
        return _WINDOWS_TASK.format(
            at=job.at,
            program=escape(subprocess.list2cmdline(job.command[:1])),
            arguments=escape(subprocess.list2cmdline(job.command[1:])),
        )

    def install(self, job: Job) -> None:
        definition = job.output.with_name("nightly-task.xml")
        write_atomic(definition, self.describe(job).encode("utf-16"))
        self._call("/Create", "/F", "/TN", NAME, "/XML", str(definition))

    def is_installed(self) -> bool:
        return self._call("/Query", "/TN", NAME, check=False).returncode == 0

    def words(self) -> list[str]:
        task = self._call("/Query", "/TN", NAME, "/XML").stdout.decode("oem" if os.name == "nt" else "utf-8", "replace")
        line = unescape(" ".join(re.findall(r"<(?:Command|Arguments)>([^<]*)", task)), {"&quot;": '"'})
        return [word.strip('"') for word in shlex.split(line, posix=False)]

    def remove(self) -> None:
        self._call("/Delete", "/F", "/TN", NAME)


SCHEDULERS = {scheduler.name: scheduler for scheduler in (Systemd(), Cron(), Launchd(), Schtasks())}


def native_schedulers() -> list[Scheduler]:
    """Those of this system, the preferred one first."""
    names = {"darwin": ["launchd"], "win32": ["schtasks"]}.get(sys.platform, ["systemd", "cron"])
    return [SCHEDULERS[name] for name in names]
