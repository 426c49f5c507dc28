import os
import sys

import pytest

FAKES = {
    "crontab": """
        [ -e "$HOME/cron-broken" ] && { echo "crontab: permission denied" >&2; exit 1; }
        if [ "$1" != -l ]; then cat > "$HOME/crontab"
        elif [ -e "$HOME/crontab" ]; then cat "$HOME/crontab"
        else echo "no crontab for you" >&2; exit 1; fi
    """,
    "systemctl": '[ ! -e "$HOME/no-systemd" ]',
    "launchctl": "",
    "schtasks": "",
}


@pytest.fixture(autouse=True)
def calls(home, monkeypatch):
    """Puts fake schedulers first on PATH, and returns the file in which they note their calls."""
    folder = home / "fakes"
    folder.mkdir()
    for name, body in FAKES.items():
        (folder / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "$HOME/calls"\n{body}\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("etl.schedule.schedulers.sys", type(sys)("sys"))
    monkeypatch.setattr("etl.schedule.schedulers.sys.platform", "linux", raising=False)
    (home / "calls").touch()
    return home / "calls"
