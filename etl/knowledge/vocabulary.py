"""The fixed words and limits of knowledge entries."""

TYPES = ("learned", "decision", "fact", "pattern", "investigation")
KIND_WEIGHTS = {
    **dict.fromkeys(("correction", "decision", "commitment"), 1.0),
    **dict.fromkeys(("insight", "learning", "confidence"), 0.7),
    **dict.fromkeys(("pattern_seed", "cross_agent", "workflow_note", "gap"), 0.4),
}
KINDS = tuple(KIND_WEIGHTS)
SOURCES = ("user", "agent", "subagent")
LONGEST_ENTRY = 600
MOST_TAGS = 8
