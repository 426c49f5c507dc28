"""The floor: `orjson.loads` on every line of a folder, on one core."""

import sys
from pathlib import Path

import orjson

if __name__ == "__main__":
    for path in Path(sys.argv[1]).rglob("*.jsonl*"):
        with open(path, "rb") as file:
            for line in file:
                try:
                    orjson.loads(line)
                except orjson.JSONDecodeError:
                    continue
