"""Run transcript-facts from a clone, on a machine with only Python. Sets up .venv when it is missing or outdated.

python3 dev.py test [PYTEST OPTIONS]    run the tests
python3 dev.py COMMAND [OPTIONS]        run `etl COMMAND`, such as: python3 dev.py run
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extra: str) -> None:
    mark = VENV / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if PYTHON.exists() and mark.exists() and mark.read_text() == wanted:
        return
    print(f"Installing into {VENV}; this takes a minute or two, once.", file=sys.stderr)
    has_pip = PYTHON.exists() and not subprocess.run([PYTHON, "-m", "pip", "-V"], capture_output=True).returncode
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", "--clear", VENV], stdout=sys.stderr):
        sys.exit("Error: Python cannot make a virtual environment. On Debian and Ubuntu: apt install python3-venv")
    target = f".[{extra}]" if extra else "."
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "--editable", target]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("Error: the installation failed; pip's reason is above.")
    mark.write_text(wanted)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Error: transcript-facts needs Python 3.11 or later.")
    if not arguments:
        sys.exit(__doc__)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Modules are compiled when first used, which pip was spared.
    if arguments[0] == "test":
        set_up("test")
        return subprocess.call([PYTHON, "-m", "pytest", "-q", "-n", "auto", *arguments[1:]], cwd=ROOT)
    set_up("")
    return subprocess.call([PYTHON.with_name("etl"), *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
