"""How much of a tool's output is kept."""

import re2

from etl.read.values import cut, shortened, without_private_keys
from etl.tables import expression

# Characters of head and tail. What a read returns is a copy of a file, and what an edit returns is an echo.
OUTPUT_CAPS = {"read": (300, 0), "search": (400, 0), "edit": (200, 0), "write": (200, 0), "todo": (200, 0)}
OUTPUT_CAPS |= {"plan": (200, 0), "web": (1000, 0), "mcp": (1000, 500), "beads": (16_000, 4000)}
DEFAULT_CAP = (3000, 3000)
LANDMARKS_CAP = 2000


def kept_output(text: str, kind: str | None, outcome: str) -> str:
    head, tail = OUTPUT_CAPS.get(kind or "", DEFAULT_CAP)
    if outcome != "ok" and head < 1000:
        head = 1000
    if kind not in ("shell", "beads", None) or len(text := without_private_keys(text)) <= head + tail + 40:
        return shortened(text, head, tail)
    first, middle, last = cut(text, head, tail)
    lines, room = [], LANDMARKS_CAP
    for found in re2.finditer(f"(?m)^(?:{expression('landmarks', 'lines')}).*".encode(), middle.encode()):
        line = found.group().decode(errors="replace")
        if len(line) < 400:
            lines.append(line + "\n")
            room -= len(line)
        if room < 0:
            break
    return f"{first}\n[… {len(middle)} characters cut …]\n{''.join(lines)}{last}"
