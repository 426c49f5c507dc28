"""The tree that Markdown is read into."""

from dataclasses import dataclass, field

# A list and its item are two levels.
MAX_DEPTH = 40


@dataclass(slots=True)
class Block:
    type: str
    line: int
    tag: str = ""
    """A heading's level, as h1 to h6, a fence's language, or a list's mark."""
    content: str = ""
    """Inline markup stays as written: the matching needs the backticks."""
    children: list["Block"] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        return self.type in ("bullet_list", "ordered_list")
