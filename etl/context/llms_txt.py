"""llms.txt in the form of llmstxt.org: a title, a summary, free text with no headings, then sections of links."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from posixpath import basename
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from etl.context.history import History
from etl.context.tree import MAP, text_of
from etl.read.redact import redact
from etl.store.reading import Row
from etl.text import markdown_line, markdown_prose, printable

OVERVIEWS = ("claude.md", "agents.md", "readme.md", "readme.markdown", "readme.rst", "readme.txt", "readme")
OVERVIEW_LENGTH = 900
MOST_LINKS = 20
ABOUT_THE_PROJECT = re.compile(r"(?i)\b(?:overview|about|introduction|purpose|summary|what (?:is|this|it))\b")
ABOUT_THE_FILE = re.compile(r"(?i)^(?:this (?:file|document)\b|@\S+$|see\b|\.\. )|\b(?:CLAUDE|AGENTS)\.md\b")
VERIFICATION = {"pass": "tests passed", "fail": "tests failed", "stale": "edited after the last test"}


def render_llms_txt(root: Path | None, files: list[str], history: History, has_map: bool) -> str:
    name = basename(history.project or "") or (root.name if root else "All projects")
    summary, *details = (_overview(root) if root else []) or [f"What coding sessions did and learned in {name}."]
    knowledge = [f"{markdown_line(row['type'])}: {_inline(row['content'], 400)}" for row in history.knowledge]
    documents = [path for path in files if path.endswith((".md", ".rst")) and re.match(r"docs?/|[^/]+$", path)]
    documents.sort(key=lambda path: (path.lower() not in OVERVIEWS, path.count("/"), path))
    links = [f"[Codebase map]({MAP}): structure, entry points and main definitions"] * has_map
    links += [_link(root, path) for path in documents[:MOST_LINKS] if root]
    used = sorted(set(files) & history.activity.keys(), key=lambda path: (-history.activity[path].changes, path))
    parts = [
        f"# {markdown_line(name)}",
        f"> {_inline(summary, OVERVIEW_LENGTH)}",
        *(_inline(paragraph, OVERVIEW_LENGTH) for paragraph in details),
        _listing("**Commands known to work**", [_command(row) for row in history.commands]),
        _listing("**Knowledge from earlier sessions**", knowledge),
        _listing("**Recent work**", [_work(row) for row in history.work]),
        _listing("## Docs", links),
        _listing("## Optional", [f"{_anchor(path)}: often worked on" for path in used[:8]]),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _listing(title: str, items: list[str]) -> str:
    return f"{title}\n\n" + "\n".join(f"- {item}" for item in items) if items else ""


def _code(text: str) -> str:
    text = " ".join(printable(text).split("\n"))
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _inline(text: str, longest: int) -> str:
    """One line that keeps the text's code spans and none of its other markup."""
    text = " ".join(printable(redact(text)).split())
    if len(text) > longest:
        text = text[:longest].rpartition(" ")[0] + " …"
    return markdown_prose(text)


def _command(row: Row) -> str:
    place = "" if row["folder"] == "." else f" in {_code(row['folder'])}"
    times = "once" if row["success_count"] == 1 else f"{row['success_count']} times"
    day = f", last on {row['last_worked_at']:%Y-%m-%d}" if row["last_worked_at"] else ""
    return f"{row['operation']}: {_code(row['command_line'])}{place} (worked {times}{day})"


def _work(row: Row) -> str:
    day = f"{row['last_active_at']:%Y-%m-%d} " if row["last_active_at"] else ""
    notes = [_code(row["id"]) if row["kind"] != "session" else "", row["status"], VERIFICATION.get(row["verification"])]
    return f"{day}{_inline(row['title'], 160)} ({', '.join(filter(None, notes))})"


def _anchor(path: str) -> str:
    """Readers of llms.txt end a link's text at its first bracket, escaped or not."""
    label = markdown_line(path).replace("\\[", "&#91;").replace("\\]", "&#93;")
    return f"[{label}]({quote(path, errors='replace')})"


def _link(root: Path, path: str) -> str:
    title = next((heading for heading, _ in _paragraphs(text_of(root / path)[:2000]) if heading), "")
    return _anchor(path) + (f": {_inline(title, 100)}" if title not in ("", path) else "")


def _overview(root: Path) -> list[str]:
    """The first paragraphs that describe the project.

    A file such as CLAUDE.md may hold only instructions, so its opening or a section such as Overview is preferred.
    """
    present = {path.name.lower(): path for path in sorted(root.glob("*"))}
    fallback: list[str] = []
    for name in OVERVIEWS:
        if name not in present or not present[name].resolve().is_relative_to(root):
            continue
        sections: dict[str, list[str]] = {}
        for heading, text in _paragraphs(text_of(present[name])[:100_000]):
            usable = sections.setdefault(heading, [])
            if len(text.split()) >= 3 and not text.endswith(":") and not ABOUT_THE_FILE.search(text):
                usable.append(text)
        opening = [heading for heading in sections if heading][:1]
        for heading in (*filter(ABOUT_THE_PROJECT.search, list(sections)[:4]), "", *opening):
            if found := sections.get(heading):
                return [text for n, text in enumerate(found[:3]) if len("".join(found[:n])) < OVERVIEW_LENGTH // 2]
        fallback = fallback or [text for texts in sections.values() for text in texts][:1]
    return fallback


def _paragraphs(markdown: str) -> Iterator[tuple[str, str]]:
    """Pairs of a heading and a paragraph under it, outside lists. Each heading also comes once with no text."""
    markdown = re.sub(r"\A---\n.*?\n---\n", "", markdown, flags=re.DOTALL)
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    heading = ""
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            heading = _words(inline)
            yield heading, ""
        elif opening.type == "paragraph_open" and opening.level <= 1:
            yield heading, _words(inline)


def _words(inline: Token) -> str:
    spelled = {"text": "{}", "code_inline": "`{}`", "softbreak": " ", "hardbreak": " "}
    return "".join(spelled.get(child.type, "").format(child.content) for child in inline.children or ()).strip()
