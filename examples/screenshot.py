"""Redraws docs/report.png from the example data. Needs Playwright, and Chromium on PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import etl

EXAMPLES = Path(__file__).resolve().parent
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SIDE_BY_SIDE = """<!doctype html>
<style>body { margin: 0; display: flex } iframe { height: 100vh; border: 0 }</style>
<iframe src="etl-report.html" width="1060" style="color-scheme: light"></iframe>
<iframe src="etl-report.html#errors" width="400" style="color-scheme: dark"></iframe>
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        db, both = Path(folder, "facts.duckdb"), Path(folder, "both.html")
        etl.run([EXAMPLES / "projects", EXAMPLES / "agents"], db=db)
        etl.write_report(folder, db=db, all_projects=True, timezone="UTC", by="model", limit=4)
        both.write_text(SIDE_BY_SIDE, encoding="utf-8")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1460, "height": 1290}, color_scheme="null")
        page.goto(both.as_uri())
        page.frames[2].evaluate("scrollBy(0, -10)")
        page.screenshot(path=EXAMPLES.parent / "docs" / "report.png")
