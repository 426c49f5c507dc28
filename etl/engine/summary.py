"""What a run reports."""

from dataclasses import dataclass, field


@dataclass
class RunSummary:
    """`totals` counts what the store now holds; the other numbers are this run's.

    `rule_faults` says which of the user's rules are left out, and why. They are among the `warnings` too.
    `derived` names the parsers, rules and kept views that had to run.
    """

    db: str
    roots: list[str]
    files_found: int
    files_read: int = 0
    bytes_read: int = 0
    issues: int = 0
    seconds: float = 0.0
    totals: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    rule_faults: list[str] = field(default_factory=list)
    derived: list[str] = field(default_factory=list)
