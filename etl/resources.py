"""Where the schema, rules and queries are: inside the package in a wheel, beside it in a clone."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).resolve().parent


def data_folder(name: Literal["facts", "rules", "queries"]) -> Path:
    shipped = PACKAGE / "data" / name
    return shipped if shipped.is_dir() else PACKAGE.parent / name
