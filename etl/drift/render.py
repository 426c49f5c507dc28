"""Drift reports as table rows and as Markdown."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from etl.drift.report import STATUSES, TITLES, DriftReport, Evidence, Finding
from etl.text import counted, markdown_line, markdown_prose


def title(report: DriftReport) -> str:
    if report.session_id is None:
        return report.spec_path
    day = f" on {report.approved_at:%Y-%m-%d}" if report.approved_at else ""
    return f"Plan approved{day} in {report.project}, session {report.session_id}"


def summary(report: DriftReport) -> str:
    if report.match_percentage is None:
        return "No requirement is in scope."
    done = len(report.implemented_as_specified)
    others = [f"{len(found)} {TITLES[s].lower()}" for s in STATUSES[1:] if (found := getattr(report, s))]
    unsure = sum(finding.is_unsure for _, finding in report.findings())
    parts = [f"{done} of {report.in_scope} implemented as specified ({report.match_percentage:g}%)", *others]
    text = "; ".join(parts) + (f". Unsure of {unsure}." if unsure else ".")
    if report.session_id and not any(finding.evidence for _, finding in report.findings()):
        text += " Nothing like it followed in this session; it may have been carried out in another."
    return text


def plans_summary(reports: Sequence[DriftReport]) -> str:
    dropped = [finding for report in reports for finding in report.not_implemented]
    return (
        f"{counted(len(reports), 'plan')}: {len(dropped)} of {sum(r.in_scope for r in reports)} steps "
        f"look dropped, {sum(finding.is_unsure for finding in dropped)} of them unsure."
    )


def table_rows(report: DriftReport) -> list[dict[str, object]]:
    """Of a plan, only the steps that drifted."""
    return [
        {
            "line": finding.line,
            "status": TITLES[status].lower() + (" (unsure)" if finding.is_unsure else ""),
            "confidence": finding.confidence,
            "requirement": finding.text,
            "evidence": "\n".join(_grounds(status, finding)),
        }
        for status, finding in report.findings()
        if report.session_id is None or status in STATUSES[1:4]
    ]


def _grounds(status: str, finding: Finding) -> list[str]:
    if status == "out_of_scope":
        return []
    shown = finding.evidence[:1] + [evidence for evidence in finding.evidence[1:] if evidence.kind == "explanation"]
    places = [place(evidence) for evidence in shown]
    if status == "not_implemented":
        places = [f"closest: {text}" for text in places]
    return places if places and status == "implemented_as_specified" else [finding.reason, *places]


def place(evidence: Evidence) -> str:
    """Short enough for a table: the transcript is named by the start of its file's name."""
    if evidence.session_id is None:
        return f"{evidence.kind} {evidence.path}:{evidence.line}"
    name = PurePosixPath((evidence.file or evidence.session_id).replace("\\", "/")).stem
    short = name if name.startswith("agent-") else name[:8]
    return " ".join(filter(None, [evidence.kind, evidence.path, f"({short}:{evidence.line})"]))


def markdown(report: DriftReport) -> str:
    lines = [f"# Drift: {markdown_line(title(report))}", "", summary(report)]
    for status in STATUSES:
        if findings := getattr(report, status):
            lines += ["", f"## {TITLES[status]}", ""]
        for finding in findings:
            sureness = f"{'unsure, ' * finding.is_unsure}confidence {finding.confidence:.2f}"
            lines.append(f"- Line {finding.line}: {markdown_prose(finding.text)} ({sureness})")
            if status not in ("implemented_as_specified", "out_of_scope"):
                lines.append(f"  - {markdown_prose(finding.reason)}")
            lines += [f"  - {'closest: ' * (status == 'not_implemented')}{_cited(e)}" for e in finding.evidence]
    if report.unrequested_work:
        lines += ["", "## Work that no requirement asked for", ""]
        lines += [f"- {work.lines} lines: {_cited(work.evidence[0])}" for work in report.unrequested_work]
    if report.action_items:
        lines += ["", "## Action items", "", *(f"- [ ] {markdown_prose(item)}" for item in report.action_items)]
    return "\n".join(lines)


def _cited(evidence: Evidence) -> str:
    what = " ".join(filter(None, [evidence.kind, evidence.path]))
    excerpt = f": {evidence.excerpt}" if evidence.excerpt else ""
    return markdown_line(f"{what} ({evidence.file}:{evidence.line}){excerpt}")
