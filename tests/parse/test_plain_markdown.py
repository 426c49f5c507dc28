"""The quick reader of plans gives what markdown-it gives, or gives up."""

from hypothesis import example, given
from hypothesis import strategies as st

from etl.parse.plans.blocks import read_blocks
from etl.parse.plans.plain import read_plain

PLAN = """# Plan

## Changes
Replace this:
```py
old()
```
1. **Cart**
   - Add tax
     and round it

     ```
     tax()
     ```
2. Ship

---

| File | Change |
|---|:-:|
| `a.py` | Add tax |
"""
STARTS = ["", "", "", "- ", "- ", "* ", "1. ", "2. ", "1) ", "# ", "### ", "> ", "- - ", "-   ", "\t"]
ENDS = [
    "",
    "",
    "Add tax",
    "Add tax",
    "**Cart**:",
    "```",
    "```py",
    "````",
    "---",
    "| a | b |",
    "|---|---|",
    "a | b",
    "| a \\| b | c |",
    "[a]: b",
    "<p>",
]
LINES = st.builds(
    "{}{}{}".format, st.sampled_from(["", "", "", " ", "  ", "   ", "    "]), *map(st.sampled_from, (STARTS, ENDS))
)


def shape(blocks):
    """What the reader of requirements looks at."""
    return [
        (
            block.type.replace("th", "td"),
            block.line,
            block.tag if block.type in ("heading", "fence") else "",
            [line.strip() for line in block.content.split("\n")],
            shape(
                [row for part in block.children for row in part.children] if block.type == "table" else block.children
            ),
        )
        for block in blocks
    ]


def test_an_ordinary_plan_is_plain():
    assert shape(read_plain(PLAN)) == shape(read_blocks(PLAN, is_plan=False))


@given(st.lists(LINES | st.sampled_from(PLAN.split("\n")), max_size=8))
@example(["- Add tax", "lazily"])
def test_both_readers_agree(lines):
    markdown = "\n".join(lines)
    assert shape(read_blocks(markdown, is_plan=True)) == shape(read_blocks(markdown, is_plan=False))
