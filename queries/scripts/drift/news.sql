-- One row, by which a run decides whether to check a spec again. Its columns are:
-- - the number of the project's actions and messages
-- - the time of the newest of them
-- - their number when the spec was last checked
-- - whether a change since then added a file or name that a claim lacked, or removed one that a claim found
with own as (
    select session_id from local_sessions where $project is null or project = $project
),

checked as (
    from archived.spec_checks where spec_path = $spec
),

changes as (
    select path, operation, coalesce(changes.old_text, hunks.old_text, '') as old, coalesce(changes.new_text, hunks.new_text, '') as new
    from file_change as changes
    semi join own using (session_id)
    left join action_hunks as hunks on hunks.action_id = action and hunks.position = hunk
    where ts > (select newest from checked)
),

claims as (
    select kind, subject, state in ('written', 'unused') or (state = 'existing' and starts_with(kind, 'no ')) as is_there
    from archived.spec_claims
    where spec_path = $spec
)

select count(*), max(ts), coalesce((select records from checked), 0),
    exists (from claims, changes where case
        when ends_with(kind, 'name') then contains(new, subject) != is_there and contains(old, subject) = is_there
        when ends_with(kind, 'file') then ends_with(path, subject) and (operation = 'delete') = is_there
    end)
from (select session_id, ts from actions union all select session_id, ts from messages)
semi join own using (session_id)
