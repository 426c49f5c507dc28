-- One row per step of a proven fix: the call that failed, each change, and the call that passed.
with steps as (
    select failure as failure_id, failure as action_id, 'failed' as role from proven_fix
    union
    select failure_id, action_id, 'changed' from fix_changes
    union
    select failure, pass, 'passed' from proven_fix
)

select s.failure_id, s.role, a.action_id, a.session_id, a.seq, a.ts, a.path, a.command, a.input, a.file, a.line
from steps as s
join actions as a using (action_id)
