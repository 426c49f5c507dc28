import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def contents(folder):
    return {path.relative_to(folder): path.read_text("utf-8") for path in folder.rglob("*.json*")}


def test_the_example_history_is_what_its_script_writes(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "make.py", tmp_path], check=True)
    assert contents(tmp_path) == contents(EXAMPLES / "projects")
