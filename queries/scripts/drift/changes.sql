-- One change to a file, in order, with its texts. Of more than $most characters, the oldest are left out.
select work, action, changes.session_id, calls.ts, operation, changes.path,
    coalesce(changes.old_text, hunks.old_text, '') as old, coalesce(changes.new_text, hunks.new_text, '') as new, is_undone
from file_change as changes
join calls on calls.action_id = changes.action and calls.session_id = changes.session_id
left join (from action_hunks where session_id in (select session_id from chosen)) as hunks
    on hunks.action_id = changes.action and hunks.session_id = changes.session_id and hunks.position = changes.hunk
qualify sum(length(old) + length(new)) over (
    partition by work order by calls.ts desc, changes.session_id desc, changes.position desc
) <= $most
order by work, calls.ts, changes.session_id, changes.position
