"""Find the requirements in a Markdown spec or plan."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from etl.parse.plans.blocks import Block, read_blocks
from etl.parse.plans.sections import Section, is_marked_excluded, section_of, wording

MAX_TEXT = 2_000
MAX_LEAD = 300
MAX_CODE = 4_000

_GHERKIN = re.compile(r"^[ \t]*Scenario(?: Outline)?:(.*(?:\n[ \t]*(?:Given|When|Then|And|But) .*)*)", re.M)
_CHECKBOX = re.compile(r"\[[ xX~/-]?\]\s+")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\d\.)(?<=[.!?])\s+(?=[^a-z])|(?<=\d\.)\n")


@dataclass(frozen=True)
class Requirement:
    line: int
    text: str
    lead: str
    """The heading and parent items above it, which often name the file that it is about."""
    is_in_scope: bool
    code: str = ""
    """The fenced block that follows it. Of several, such as a before and an after, the last."""
    until: int = 0
    """If it only introduces other steps, the line of the last of them."""


@dataclass(frozen=True)
class _Place:
    section: Section = Section.PLAIN
    lead: str = ""

    def under(self, title: str, section: Section) -> "_Place":
        # "Requirements" below "Future work" are still for later.
        is_inherited = section is Section.PLAIN or self.section is Section.EXCLUDED
        return _Place(self.section if is_inherited else section, f"{self.lead} > {title}".removeprefix(" > "))


def find_requirements(markdown: str, *, is_plan: bool = False) -> list[Requirement]:
    """At most one requirement a line, in the order of the text."""
    by_line: dict[int, Requirement] = {}
    for found in _Reader(is_plan).document(read_blocks(markdown)):
        earlier = by_line.get(found.line)
        by_line[found.line] = replace(earlier, text=f"{earlier.text} {found.text}"[:MAX_TEXT]) if earlier else found
    return [by_line[line] for line in sorted(by_line)]


class _Reader:
    def __init__(self, is_plan: bool) -> None:
        self.is_plan = is_plan

    def document(self, blocks: Sequence[Block]) -> list[Requirement]:
        starts = [index for index, block in enumerate(blocks) if block.type == "heading"]
        preamble = list(blocks[: starts[0]] if starts else blocks)
        found: list[Requirement] = []
        above: list[tuple[str, _Place]] = []
        for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(blocks)], strict=False)):
            heading, body = blocks[start], blocks[start + 1 : end]
            title = _text(heading)
            section = section_of(title, is_plan=self.is_plan)
            is_title = number == 0 and all(blocks[other].tag > heading.tag for other in starts[1:])
            if is_title and (section is Section.PLAIN or (len(starts) > 1 and section is Section.BACKGROUND)):
                preamble += body
                continue
            above = [(tag, place) for tag, place in above if tag < heading.tag]
            place = (above[-1][1] if above else _Place()).under(title, section)
            above.append((heading.tag, place))
            is_leaf = end == len(blocks) or blocks[end].tag <= heading.tag
            inside = list(self.blocks(body, place, has_parts=not is_leaf))
            if not inside and is_leaf and section is Section.PLAIN and self.is_step(title, place):
                inside = [_requirement(heading.line, title, place, _code(body, of_all=True))]
            found += inside
        # Prose under the title introduces the requirements, unless there are no others.
        listed = list(self.blocks(preamble, _Place(), has_prose=False))
        return listed + found if listed or found else list(self.blocks(preamble, _Place()))

    def is_step(self, title: str, place: _Place) -> bool:
        if place.section in (Section.BACKGROUND, Section.CHECKS):
            return False
        words = wording("step").sub("", title, count=1) if wording("step").match(title) else title
        if self.is_plan and wording("no_work").match(words):
            return False
        is_numbered_step = words != title and (self.is_plan or not title[0].isdigit())
        return is_numbered_step or bool(wording("imperative").match(words)) or place.section is Section.EXCLUDED

    def blocks(
        self, blocks: Sequence[Block], place: _Place, has_prose: bool = True, has_parts: bool = False
    ) -> Iterator[Requirement]:
        has_items = has_parts or any(block.is_list or block.type == "table" for block in blocks)
        start = current = place
        for index, (block, following) in enumerate(zip(blocks, [*blocks[1:], None], strict=False), 1):
            if block.is_list:
                for item in block.children:
                    yield from self.item(item, current)
                current = place
            elif block.type == "table":
                yield from self.table(block, current)
                current = place
            elif block.type == "fence" and block.tag in ("gherkin", "cucumber", "feature"):
                yield from _scenarios(block, current)
            elif block.type == "blockquote":
                yield from self.blocks(block.children, current, has_prose=False)
            elif block.type == "paragraph":
                text = _text(block)
                introduces = following is not None and (following.is_list or following.type == "table")
                if self.is_plan and wording("file_label").fullmatch(text):
                    current = place = replace(start, lead=start.under(text, Section.PLAIN).lead)
                    continue
                if (introduces and text.rstrip("*_").endswith(":")) or _is_bold(text):
                    current = place.under(text, self.label(text))
                    if introduces and following and self.is_plan and self.opens_steps(text, place):
                        last = max(item.line for item in following.children)
                        yield replace(_requirement(block.line, text, place), until=last)
                    if introduces or not (wording("imperative").match(text) or wording("keyword").search(text)):
                        continue
                if stated := list(self.paragraph(block, current, has_prose, has_items)):
                    yield from stated[:-1]
                    yield replace(stated[-1], code=_code(blocks[index : index + 6]))
                elif self.is_plan and has_prose and wording("sketch").match(text) and self.is_wanted(text, current):
                    code = _code(blocks[index : index + 6])
                    yield from [_requirement(block.line, text, current, code)] if code else []

    def opens_steps(self, text: str, place: _Place) -> bool:
        return any(self.is_order(one) and self.is_wanted(one, place) for one in _SENTENCE_END.split(text))

    def is_order(self, text: str) -> bool:
        if self.is_plan and wording("placed_order").match(text):
            return True
        led = wording("led_order").match(text) if self.is_plan else None
        return any(wording("imperative").match(one) for one in (text, text[led.end() :] if led else ""))

    def label(self, text: str) -> Section:
        last = _SENTENCE_END.split(text)[-1]
        section = section_of(last, is_plan=self.is_plan)
        if section is Section.PLAIN and is_marked_excluded(last):
            return Section.EXCLUDED
        if section is Section.PLAIN and wording("present").match(last):
            return Section.PLAIN if wording("modal").search(last) else Section.BACKGROUND
        return section

    def item(self, item: Block, place: _Place) -> Iterator[Requirement]:
        first = item.children[0] if item.children else None
        text = _text(first) if first is not None and first.type == "paragraph" else ""
        box = _CHECKBOX.match(text)
        text = text[box.end() :] if box else text
        lists = [child for child in item.children if child.is_list]
        section = self.label(text) if lists else Section.PLAIN
        is_label = text.rstrip("*_").endswith(":") or _is_bold(text) or (len(text.split()) <= 3 and not box)
        is_label = bool(lists) and (is_label or section is not Section.PLAIN)
        inner = place.under(text, Section.EXCLUDED if is_marked_excluded(text) else section)
        steps = [found for child in lists for nested in child.children for found in self.item(nested, inner)]
        is_opening = bool(steps) and self.is_plan and self.opens_steps(text, place)
        if is_opening or (not is_label and self.is_wanted(text, place, is_ticked=bool(box))):
            own = _requirement(item.line, text, place, _code(item.children[1:], of_all=True))
            yield replace(own, until=steps[-1].line) if is_opening else own
        yield from steps

    def is_wanted(self, text: str, place: _Place, is_ticked: bool = False) -> bool:
        if not re.search(r"[^\W\d_]{2}", text):
            return False
        if place.section is Section.CHECKS:
            # What a person checks by eye leaves nothing in a transcript.
            return bool(wording("runs").match(text)) and not wording("modal").search(wording("passes").sub("", text))
        if text.endswith("?") or (self.is_plan and wording("no_work").match(text) and not wording("runs").match(text)):
            return False
        if place.section is Section.BACKGROUND:
            return not self.is_plan and (is_ticked or bool(wording("keyword").search(text)))
        return not wording("no_demand").match(text)

    def table(self, table: Block, place: _Place) -> Iterator[Requirement]:
        head, *rows = (row for part in table.children for row in part.children)
        names = [_text(cell).lower().strip("* ") for cell in head.children]
        for row in rows:
            cells = list(zip(names, map(_text, row.children), strict=False))
            statuses = [cell for name, cell in cells if wording("status_column").fullmatch(name)]
            is_excluded = any(cell.lower() == "out" or section_of(cell) is Section.EXCLUDED for cell in statuses)
            text = ": ".join(cell for name, cell in cells if cell and _is_text(name, cell))
            if self.is_wanted(text, place):
                yield _requirement(row.line, text, replace(place, section=Section.EXCLUDED) if is_excluded else place)

    def paragraph(self, block: Block, place: _Place, has_prose: bool, has_items: bool) -> Iterator[Requirement]:
        raw, first = block.content, block.line
        whole = _text(block)
        if wording("boilerplate").search(whole) or place.section is Section.CHECKS:
            return
        is_open = place.section is not Section.BACKGROUND
        lines = raw.split("\n")
        starts = [index for index, line in enumerate(lines) if wording("numbered").match(line) or _CHECKBOX.match(line)]
        if is_open and starts[:1] == [0]:
            for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
                yield _requirement(first + start, _plain(" ".join(lines[start:end])), place)
            return
        if is_open and (wording("scenario").match(whole) or (wording("story").match(whole) and not has_items)):
            yield _requirement(first, whole, place)
            return
        is_bare = not has_items and place.section in (Section.REQUIREMENTS, Section.EXCLUDED) and not self.is_plan
        for offset, sentence in _sentences(raw):
            is_worded = wording("modal").search(sentence) or self.is_order(sentence)
            may_state = is_worded or is_marked_excluded(sentence) or (is_bare and offset == 0)
            is_stated = has_prose and is_open and may_state and not wording("story").match(sentence)
            if (is_stated or wording("keyword").search(sentence)) and self.is_wanted(sentence, place):
                yield _requirement(first + offset, sentence, place)


def _is_text(column: str, cell: str) -> bool:
    return not wording("other_column").fullmatch(column) or (column == "key" and "`" in cell)


def _scenarios(fence: Block, place: _Place) -> Iterator[Requirement]:
    for found in _GHERKIN.finditer(fence.content) if place.section is not Section.BACKGROUND else ():
        if text := _plain(found[1]):
            yield _requirement(fence.line + 1 + fence.content.count("\n", 0, found.start()), text, place)


def _sentences(raw: str) -> Iterator[tuple[int, str]]:
    """Each sentence with the number of lines before it. Full stops inside backticks end nothing."""
    masked = re.sub(r"`[^`\n]*`", lambda span: "X" * len(span[0]), raw)
    start = offset = 0
    for gap in _SENTENCE_END.finditer(masked):
        yield offset, _plain(raw[start : gap.start()])
        offset += raw.count("\n", start, gap.end())
        start = gap.end()
    yield offset, _plain(raw[start:])


def _code(blocks: Sequence[Block], of_all: bool = False) -> str:
    """The last fenced block among these.

    Unless `of_all`, the search stops at any block but a fence or a linking word or two, such as `with:`.
    """
    code = ""
    for block in blocks:
        if block.type == "fence":
            code = block.content[:MAX_CODE]
        elif not (of_all or (block.type == "paragraph" and len(block.content.split()) <= 2)):
            break
    return code


def _requirement(line: int, text: str, place: _Place, code: str = "") -> Requirement:
    is_excluded = place.section is Section.EXCLUDED or is_marked_excluded(text)
    return Requirement(line, text[:MAX_TEXT], place.lead[-MAX_LEAD:], not is_excluded, code)


def _text(block: Block) -> str:
    return _plain(block.content)


def _plain(text: str) -> str:
    return _LINK.sub(r"\1", " ".join(text.split())[: 2 * MAX_TEXT])


def _is_bold(text: str) -> bool:
    return bool(re.fullmatch(r"(\*\*|__)[^*]+\1:?", text))
