"""How another program starts this installation."""

import sys
from pathlib import Path


def etl_command(*arguments: str, db: Path) -> list[str]:
    """A command line that depends on neither PATH nor the working directory."""
    # Without -P, a repository's own `etl` folder would be imported in place of this package.
    return [sys.executable, "-P", "-m", "etl", *arguments, "--db", str(db.absolute())]
