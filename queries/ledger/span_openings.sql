-- One row per work span, with the message or call that best shows it: its first on its branch, else its first.
-- internal
with steps as (
    select session_id, seq, ts, branch, message_id as id from messages
    union all
    select session_id, seq, ts, branch, action_id from actions
)

select spans.*, min(ts) as ts, [arg_min(id, (steps.branch is distinct from spans.branch, seq))] as premises
from work_spans as spans
left join steps on steps.session_id = spans.session_id and seq between from_seq and to_seq
group by all
