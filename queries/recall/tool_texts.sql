-- One row per tool call, in the shape of `conversation`: what was asked of the tool, and what it answered.
-- internal
select
    a.action_id as message_id, a.session_id, s.project, 'tool' as author,
    concat_ws(chr(10), coalesce(a.command, a.input::text), a.output) as text, a.ts, a.file, a.line
from actions as a
join sessions as s using (session_id)
