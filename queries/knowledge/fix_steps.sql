-- One row per step of a proven fix: the call that failed, each change, and the call that passed.
with steps as (
    select failure_id, failure_id as action_id, 'failed' as role from proven_fixes
    union
    select failure_id, action_id, 'changed' from fix_changes
    union
    select failure_id, pass_id, 'passed' from proven_fixes
)

select s.failure_id, s.role, a.action_id, a.session_id, a.seq, a.ts, a.path, a.command, a.input, a.file, a.line
from steps as s
join actions as a using (action_id)
