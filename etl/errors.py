"""The errors that people are meant to read."""

from collections.abc import Iterable


class EtlError(Exception):
    """A failure whose message names the cause and the next step. The CLI prints it and exits with 1."""


class UsageError(EtlError):
    """An argument that is wrong whatever the store holds. The CLI exits with 2."""


def needs_extra(name: str) -> str:
    """The end of a sentence whose subject cannot work without this extra."""
    return (
        f"needs the `{name}` extra, which this installation lacks. Install again with it: in a clone,"
        f" pip install '.[{name}]', or the same with `pipx install --force` or `uv tool install --force`."
    )


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message about an unknown name, or nothing when no name is close."""
    from difflib import get_close_matches

    close = get_close_matches(name, list(known), n=1)
    return f'; did you mean "{close[0]}"?' if close else ""
