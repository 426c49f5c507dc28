"""Answers to the agent's questions, with the doubts that their wording raises. By rules/tables/answers.toml."""

import re
from collections.abc import Mapping
from typing import Any

import re2
from duckdb import DuckDBPyConnection

from etl.tables import table
from etl.text import one_line

_ANSWERS = """
select message_id, m.session_id, ts, m.question, text,
    min(header), bool_or(label = text), min(meaning) filter (label = text)
from messages as m left join action_options using (action_id, question)
where author = 'human' and kind = 'answer' and m.question != '' and text != ''
group by all
"""
_OPTION_MARKS = re.compile(r"^option \w: |(?<!\s)\s*\(recommended\)", re.IGNORECASE | re.ASCII)


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    rows = []
    for *place, asked, said, header, is_chosen, described in con.execute(_ANSWERS).fetchall():
        question, answer, meaning = map(one_line, (asked, _OPTION_MARKS.sub("", said), described or ""))
        texts = {"question": question.lower(), "answer": answer.lower(), "meaning": meaning}
        texts["typed"] = "" if is_chosen else texts["answer"]
        doubts = {
            doubt["name"]: doubt["weight"]
            for doubt in table("answers")["doubt"]
            if any(re2.search(expression, text) for part, text in texts.items() for expression in doubt.get(part, ()))
        }
        rows.append((*place, header, question, answer, meaning, list(doubts), sum(doubts.values())))
    return {"given_answer": rows}
