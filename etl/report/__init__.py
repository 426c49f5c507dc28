"""The report: one HTML page, with no script and nothing to fetch, from the queries in queries/scripts/report/."""

from etl.report.page import render_report, write_report

__all__ = ["render_report", "write_report"]
