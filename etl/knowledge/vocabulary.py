"""The fixed words and limits of knowledge entries."""

TYPES = ("learned", "decision", "fact", "pattern", "investigation")
KINDS = (
    "correction",
    "decision",
    "commitment",
    "insight",
    "learning",
    "confidence",
    "pattern_seed",
    "cross_agent",
    "workflow_note",
    "gap",
)
SOURCES = ("user", "agent", "subagent")
LONGEST_ENTRY = 600
MOST_TAGS = 8
