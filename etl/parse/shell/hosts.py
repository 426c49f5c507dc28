"""The hosts that a command's arguments address, by the clients listed in rules/tables/programs.toml."""

import re
from typing import Any

from etl.tables import from_tables, table

LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1", "0.0.0.0"})

_HOST = r"(?:\[(?P<v6>[0-9a-fA-F:]*:[0-9a-fA-F:.]*)\]|(?P<name>[A-Za-z0-9_][\w.-]{0,252}))"
_USER = r"(?:[^/@\s]*@){0,2}"
_ADDRESS = re.compile(rf"(?:[a-z][a-z0-9+:]*://)?{_USER}{_HOST}(?::(?!//)[^/\s]*)?(?:[/?#].*)?", re.DOTALL).fullmatch
_URL = re.compile(r"(?!file:|unix:|s3:|gs:|sqlite)[a-z][a-z0-9+:]*://").match
_REMOTE_PATH = re.compile(rf"{_USER}{_HOST}:(?!//)").match
_BARE_V6 = re.compile(r"(?:[^@\s]*@)?([0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*)").fullmatch
_CONNINFO = re.compile(r"(?:^|\s)host=(\S+)").search
_DRIVE = re.compile(r"[A-Za-z]:[\\/]").match


@from_tables
def _clients() -> dict[str, dict[str, Any]]:
    listed = reversed(table("programs")["clients"].items())  # A user's come first, and win.
    return {name: client for names, client in listed for name in names.split("|")}


def host_name(address: str) -> str | None:
    """The host of `user@host:port`, a URL or a bare name. None when a variable hides it."""
    if "://" in address and not _URL(address):
        return None
    if bare := _BARE_V6(address):
        return bare[1].lower()
    found = _ADDRESS(address)
    host = (found["v6"] or found["name"]).lower().rstrip(".") if found else None
    return None if host is None or host.isdigit() else host


def destinations(program: str, name: str, operands: list[str], options: dict[str, list[str]]) -> list[str]:
    client = _clients().get(name) or _clients().get(program)
    if client is None or not options.keys().isdisjoint(["--help", "--version", *client.get("unless", ())]):
        return []
    addresses = [part for option in client.get("options", ()) for part in options.get(option, [""])[-1].split(",")]
    forms = client.get("operands", ())
    if "first" in forms:
        addresses += operands[:1]
    for operand in operands + [options.get(option, [""])[-1] for option in client.get("or_options", ())]:
        may_be_path = ("path" in forms and not _DRIVE(operand)) or ("git" in forms and "@" in operand)
        if "url" in forms and _URL(operand):
            addresses.append(operand)
        elif may_be_path and (remote := _REMOTE_PATH(operand)):
            addresses.append(remote[0][:-1])
        elif "conninfo" in forms and (setting := _CONNINFO(operand)):
            addresses.append(setting[1])
    if "bare" in forms and not any(addresses):
        addresses += [operand for operand in operands if "." in operand or operand.startswith("localhost")][:1]
    return list(dict.fromkeys(host for address in addresses if (host := host_name(address))))
