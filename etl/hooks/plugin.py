"""The Claude Code plugin, whose files are in the repository's plugin/ folder."""

import os
from contextlib import suppress
from pathlib import Path

from etl.config import APP
from etl.errors import EtlError
from etl.hooks.launch import launch_of
from etl.hooks.settings import load, ours, settings_file


def is_enabled() -> bool:
    """Whether the plugin is enabled in the user's settings, and so in every project."""
    with suppress(EtlError, OSError):
        plugins = load(settings_file(None)).value.get("enabledPlugins")
        return isinstance(plugins, dict) and any(name.startswith(f"{APP}@") and on for name, on in plugins.items())
    return False


def gives_way(event: str) -> bool:
    """Whether an installed hook answers this event too. The client runs both, and the notes would come twice."""
    shared = settings_file(Path(os.environ.get("CLAUDE_PROJECT_DIR", ".")))
    for file in (settings_file(None), shared, shared.with_name("settings.local.json")):
        with suppress(EtlError, OSError):  # The client passes over a file that it cannot read.
            launches = (launch_of(hook.command) for hook in ours(load(file).value) if hook.event == event)
            if any(launch and not launch.is_gone for launch in launches):
                return True
    return False
