"""What a session's plans, pull requests, commits, summaries and requests say of its work. By accounts.toml."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from etl.parse.accounts import approaches, tickets, titles
from etl.parse.accounts.grades import Graded
from etl.parse.accounts.statements import statements
from etl.parse.accounts.weights import END, Edit, Weighed, by_file, weighed
from etl.tables import pattern

# An edit's size is the square root of its length, so that one long file does not outweigh many changes.
_EDITS = """
select edits.session_id, edits.seq, sqrt(length(input::text))::int, (bead, stretches.branch), edits.path
from work_edits as edits
join actions on action_id = action
join stretches on stretches.session_id = edits.session_id and edits.seq between from_seq and to_seq
order by all
"""
_TEXTS = """
select session_id, 'request' as witness, seq, task_id as source, null as title, text[:1500] as body
from tasks where kind <> 'plan'
union all
select session_id, 'boundary', seq, task_id, null, '' from tasks
union all
select session_id, 'plan', seq, message_id, null, text[position(':' in text) + 1:] from messages where kind = 'plan'
union all
select session_id, 'plan', seq, action_id, null, text from action_plans join actions using (action_id, session_id)
where text is not null
union all
select session_id, 'document', seq, action, path, new_text[:12000]
from work_edits join (select action_id as action, new_text from action_hunks) using (action)
where is_created and ends_with(path, '.md')
union all
select session_id, 'summary', seq, message_id, null, text from messages
where author = 'agent' and kind = 'text' and length(text) >= 30
union all
select session_id, 'pull_request', min(seq), arg_max(action, seq), arg_max(title, seq), arg_max(body, seq)
from pull_request_seen where coalesce(title, body) is not null
group by session_id, coalesce(url, action)
union all
select session_id, 'commit', seq, action, subject, coalesce(min(message) filter (starts_with(message, subject)), '')
from commit_seen left join commit_message using (action, session_id)
group by all
union all
select session_id, 'session', 0, session_id, title, '' from sessions where title is not null
union all
select session_id, 'branch', from_seq, session_id, branch, '' from stretches where branch is not null
order by all
"""
_MESSAGES_TRIED = 4


class Text(NamedTuple):
    seq: int
    source: str
    title: str
    body: str


class Account(NamedTuple):
    witness: str
    source: str
    place: Weighed
    title: Graded
    approach: Graded = Graded()


Texts = Mapping[str, list[Text]]


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    edits: defaultdict[str, list[Edit]] = defaultdict(list)
    for session_id, seq, size, work, path in con.execute(_EDITS).fetchall():
        size //= 3 if pattern("accounts", "side_files").search(path) else 1
        edits[session_id].append(Edit(seq, size, work, path.rpartition("/")[2]))
    accounts: list[tuple[Any, ...]] = []
    named: set[tuple[Any, ...]] = set()
    for session_id, rows in groupby(con.execute(_TEXTS).fetchall(), lambda row: row[0]):
        texts: defaultdict[str, list[Text]] = defaultdict(list)
        for _, witness, seq, source, title, body in rows:
            texts[witness].append(Text(seq, source, title or "", body or ""))
        accounts += [
            (session_id, one.witness, one.source, *one.place, *one.title, *one.approach)
            for one in (*_announced(texts, edits[session_id]), *_reported(texts, edits[session_id]))
            if one.title.text or one.approach.text
        ]
        named.update((session_id, *ticket) for ticket in _tickets(texts))
    return {"account": accounts, "ticket_seen": sorted(named)}


def _announced(texts: Texts, edits: Sequence[Edit]) -> Iterator[Account]:
    """Accounts given before the work. Each covers the edits up to the next account of its kind."""
    written = [one for one in texts["document"] if titles.is_plan_file(one.title)]
    for plan, end in _until_next(texts["plan"] or written):
        # People go on to other things, so only the files that the plan names count.
        planned = [edit for edit in edits if edit.file.partition(".")[0] in plan.body or edit.seq == plan.seq]
        place = weighed(planned, plan.seq, plan.seq, end)
        yield Account("plan", plan.source, place, titles.of_plan(plan.body), approaches.of_plan(plan.body))
    # A request such as "Yes, do that" names no work, so its edits count for the request before it.
    graded = {request: titles.of_request(request.body) for request in texts["request"]}
    ends = dict(_until_next([one for at, (one, title) in enumerate(graded.items()) if title.grade or not at]))
    for request, title in graded.items():
        place = weighed(edits, request.seq, request.seq, ends.get(request, request.seq))
        yield Account("request", request.source, place, title)
    for branch in texts["branch"]:
        yield Account("branch", branch.title, Weighed(branch.seq, 0, False), titles.of_branch(branch.title))
    for session in texts["session"]:
        # Where the client gave no title, the session has the start of its first request.
        opening = session.title[:60].strip()
        if not any(opening in " ".join(one.body[:400].split()) for one in texts["request"] + texts["plan"]):
            first = texts["boundary"][0].seq if texts["boundary"] else 0
            # The client names a session early, so the title is of the work that it began with.
            begun = [edit for edit in edits if edit.work == edits[0].work]
            place = Weighed(first, weighed(begun, first, 0, END).weight, False)
            yield Account("session", session.source, place, titles.of_session(session.title))


def _reported(texts: Texts, edits: Sequence[Edit]) -> Iterator[Account]:
    """Accounts given after the work. Each covers the edits since the previous account of its kind."""
    for request in texts["pull_request"]:
        place = Weighed(request.seq, 0, False)
        title = titles.of_pull_request(request.title)
        yield Account("pull_request", request.source, place, title, approaches.of_description(request.body))
    previous = -1
    for commit in texts["commit"]:
        place = Weighed(commit.seq, weighed(edits, commit.seq, previous, commit.seq).weight, False)
        told = approaches.of_description(commit.body.partition("\n")[2])
        yield Account("commit", commit.source, place, *titles.of_commit(commit.title, told))
        previous = commit.seq
    messages = texts["summary"]
    for start, end in pairwise([-1, *(request.seq for request in texts["boundary"]), END]):
        made = edits[bisect_left(edits, (start,)) : bisect_left(edits, (end,))]
        closing = messages[bisect_left(messages, (made[-1].seq,)) : bisect_left(messages, (end,))] if made else []
        longest = sorted(closing, key=lambda message: -len(message.body))[:_MESSAGES_TRIED]
        tried = [(approaches.of_summary(message.body, by_file(made)), message) for message in longest]
        if tried:
            told, message = max(tried, key=lambda pair: pair[0].grade)
            first = next((one.text for one in statements(message.body, is_report=True) if one.is_change), None)
            title = titles.of_statement(first) if first else Graded()
            yield Account("summary", message.source, weighed(edits, message.seq, start, end), title, told)


def _until_next(texts: list[Text]) -> Iterator[tuple[Text, int]]:
    return zip(texts, [*(text.seq for text in texts[1:]), END], strict=False)


def _tickets(texts: Texts) -> Iterator[tuple[int, str, str, str, bool]]:
    named = [("branch", text, list(tickets.in_branch(text.title))) for text in texts["branch"]]
    for witness in ("pull_request", "commit"):
        named += [(witness, text, list(tickets.in_message(text.title, text.body))) for text in texts[witness]]
    named += [("pull_request", text, tickets.after_title(text.title)) for text in texts["pull_request"]]
    named += [("plan", text, tickets.in_request(titles.of_plan(text.body).text or "")) for text in texts["plan"]]
    named += [
        ("request", text, tickets.in_request(text.body, is_reply=at > 0)) for at, text in enumerate(texts["request"])
    ]
    for witness, text, found in named:
        yield from ((text.seq, witness, ticket, tickets.tracker(ticket), is_sure) for ticket, is_sure in found)
