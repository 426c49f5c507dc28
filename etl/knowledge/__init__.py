"""Knowledge entries: adding and reviewing them, proven fixes, and the shared knowledge.jsonl.

The entries themselves are derived in queries/knowledge/. The public functions load on first use, because
every run imports this package for its `refresh` step.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etl.knowledge.exporting import export_knowledge
    from etl.knowledge.fixes import find_fixes
    from etl.knowledge.importing import import_knowledge
    from etl.knowledge.notes import remember
    from etl.knowledge.reviews import review

__all__ = ["export_knowledge", "find_fixes", "import_knowledge", "remember", "review"]

_MODULE_OF = {
    "export_knowledge": "exporting",
    "find_fixes": "fixes",
    "import_knowledge": "importing",
    "remember": "notes",
    "review": "reviews",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
