"""Drift reports as table rows and as Markdown."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from etl.drift.report import STATUSES, TITLES, DriftReport, Evidence, Finding
from etl.text import counted, markdown_line, markdown_prose

DRIFTED = STATUSES[1:4]
UNSURE = "Could not tell"


def title(report: DriftReport) -> str:
    if report.session_id is None:
        return report.spec_path
    day = f" on {report.approved_at:%Y-%m-%d}" if report.approved_at else ""
    return f"Plan approved{day} in {report.project}, session {report.session_id}"


def summary(report: DriftReport) -> str:
    """The share that is implemented includes guesses, as in the JSON. Any other guess is listed only as unsure."""
    if report.match_percentage is None:
        return "No requirement is in scope."
    done = len(report.implemented_as_specified)
    sure = Counter(status for status, finding in report.findings() if not finding.is_unsure)
    unsure = Counter(status for status, finding in report.findings() if finding.is_unsure)
    others = [f"{sure[status]} {TITLES[status].lower()}" for status in STATUSES[1:] if sure[status]]
    guesses = [f"{unsure[status]} perhaps {TITLES[status].lower()}" for status in STATUSES if unsure[status]]
    text = "; ".join([f"{done} of {report.in_scope} implemented as specified ({report.match_percentage:g}%)", *others])
    return f"{text}. Unsure of {unsure.total()}: {'; '.join(guesses)}." if guesses else f"{text}."


def plans_summary(reports: Sequence[DriftReport]) -> str:
    found = [pair for report in reports for pair in report.findings()]
    drifted = sum(status in DRIFTED and not finding.is_unsure for status, finding in found)
    unsure = sum(finding.is_unsure for _, finding in found)
    steps = counted(sum(report.in_scope for report in reports), "step")
    return f"{counted(len(reports), 'plan')}: {drifted} of {steps} drifted. Unsure of {unsure}."


def table_rows(report: DriftReport, *, is_unsure: bool) -> list[dict[str, object]]:
    """The table of the sure requirements, or of the unsure ones. A plan shows only the steps that drifted."""
    return [
        {
            "line": finding.line,
            "status": "perhaps " * is_unsure + TITLES[status].lower(),
            "confidence": finding.confidence,
            "requirement": finding.text,
            "evidence": "\n".join(_grounds(status, finding)),
        }
        for status, finding in report.findings()
        if finding.is_unsure == is_unsure and (report.session_id is None or status in DRIFTED)
    ]


def _grounds(status: str, finding: Finding) -> list[str]:
    if status == "out_of_scope":
        return []
    shown = finding.evidence[:1] + [evidence for evidence in finding.evidence[1:] if evidence.kind == "explanation"]
    places = [place(evidence) for evidence in shown]
    if _is_closest(status, finding):
        places = [f"closest: {text}" for text in places]
    return places if places and _is_done(status, finding) else [finding.reason, *places]


def _is_done(status: str, finding: Finding) -> bool:
    return status == "implemented_as_specified" and not finding.is_unsure


def _is_closest(status: str, finding: Finding) -> bool:
    return status == "not_implemented" or finding.is_unsure


def place(evidence: Evidence) -> str:
    """Short enough for a table: the transcript is named by the start of its file's name."""
    if evidence.session_id is None:
        return f"{evidence.kind} {evidence.path}" + (f":{evidence.line}" if evidence.line else "")
    name = PurePosixPath((evidence.file or evidence.session_id).replace("\\", "/")).stem
    short = name if name.startswith("agent-") else name[:8]
    return " ".join(filter(None, [evidence.kind, evidence.path, f"({short}:{evidence.line})"]))


def markdown(report: DriftReport) -> str:
    lines = [f"# Drift: {markdown_line(title(report))}", "", summary(report)]
    for heading in (*TITLES.values(), UNSURE):
        own = [pair for pair in report.findings() if heading == (UNSURE if pair[1].is_unsure else TITLES[pair[0]])]
        lines += ["", f"## {heading}", ""] if own else []
        for status, finding in own:
            sureness = (
                f"perhaps {TITLES[status].lower()}" if finding.is_unsure else f"confidence {finding.confidence:.2f}"
            )
            lines.append(f"- Line {finding.line}: {markdown_prose(finding.text)} ({sureness})")
            if status != "out_of_scope" and not _is_done(status, finding):
                lines.append(f"  - {markdown_prose(finding.reason)}")
            lines += [f"  - {'closest: ' * _is_closest(status, finding)}{_cited(e)}" for e in finding.evidence]
    if report.unrequested_work:
        lines += ["", "## Work that no requirement asked for", ""]
        lines += [f"- {work.lines} lines: {_cited(work.evidence[0])}" for work in report.unrequested_work]
    if report.action_items:
        lines += ["", "## Action items", "", *(f"- [ ] {markdown_prose(item)}" for item in report.action_items)]
    return "\n".join(lines)


def _cited(evidence: Evidence) -> str:
    what = " ".join(filter(None, [evidence.kind, evidence.path]))
    excerpt = f": {evidence.excerpt}" if evidence.excerpt else ""
    where = ":".join(str(part) for part in (evidence.file, evidence.line) if part)
    return markdown_line(f"{what} ({where}){excerpt}")
