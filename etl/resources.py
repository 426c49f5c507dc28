"""Where the built-in pack is: inside the package in a wheel, beside it in a clone."""

from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent


@cache
def script(name: str) -> str:
    """The SQL of queries/scripts/`name`.sql."""
    return (DATA / "queries" / "scripts" / f"{name}.sql").read_text("utf-8")
