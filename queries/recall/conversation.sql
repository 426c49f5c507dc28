-- One row per message that is part of a conversation: what people and agents wrote, with plans and summaries,
-- and none of the harness's own notices.
-- internal
select m.message_id, m.session_id, s.project, m.author, m.text, m.ts, m.file, m.line
from (from messages union all by name from teammates.messages where not (is_repeat or is_local)) as m
join sessions as s using (session_id)
where m.author != 'harness' or m.kind in ('plan', 'summary')
