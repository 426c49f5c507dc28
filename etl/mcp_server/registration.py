"""The server's entry among the user's MCP servers in Claude Code. This needs neither the extra nor the client."""

from importlib.util import find_spec
from pathlib import Path, PurePath

from etl.config import APP
from etl.errors import EtlError, needs_extra
from etl.hooks.launch import command_of, etl_command
from etl.hooks.settings import config_folder
from etl.json_file import LEFT_ALONE, JsonFile

NEEDS_EXTRA = needs_extra("mcp")


def has_extra() -> bool:
    return find_spec("mcp") is not None


def servers_file() -> Path:
    return (config_folder() or Path.home()) / ".claude.json"


def registered() -> dict[str, list[str]]:
    """The command of each entry that starts this server, and of any that has our name, by its name."""
    servers = _load().value.get("mcpServers", {})
    commands = {name: command_of(entry) for name, entry in servers.items() if isinstance(entry, dict)}
    return {name: command for name, command in commands.items() if name == APP or is_ours(command)}


def is_ours(command: list[str]) -> bool:
    """As `register` writes it, or as `claude mcp add NAME -- etl mcp` does."""
    return command[1:5] == ["-P", "-m", "etl", "mcp"] or (PurePath(command[0]).stem, *command[1:2]) == ("etl", "mcp")


def register(name: str, db: Path) -> None:
    """An entry that is there keeps its other fields, such as `env`."""
    file = _load()
    servers = file.value.setdefault("mcpServers", {})
    program, *args = etl_command("mcp", db=db)
    servers[name] = servers.get(name, {}) | {"type": "stdio", "command": program, "args": args}
    file.save(private=True)


def unregister(name: str) -> None:
    file = _load()
    file.value.get("mcpServers", {}).pop(name, None)
    if not file.value.get("mcpServers"):
        file.value.pop("mcpServers", None)
    file.save()


def _load() -> JsonFile:
    file = JsonFile(servers_file())
    servers = file.value.get("mcpServers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get(APP, {}), dict):
        raise EtlError(f'In {file.path}, "mcpServers" should map names to objects. {LEFT_ALONE}')
    return file
