-- One row per proven fix of an error: `command` failed with the line `error`, `change` followed, and the same
-- command passed at `ts`. `signature` is the error without its absolute folders, line numbers and addresses, and `message`,
-- `subject`, `runner` and `place` are its parts, as in `error_line`. `is_silenced`: the change turned the check off.
-- `signatures` are those of all the errors that the failed call showed.
select
    s.project,
    f.signature,
    coalesce(f.error, f.signature) as error,
    coalesce(f.command, (select min(command) from executed_command where action = f.pass), '') as command,
    coalesce(f.files, []) as files,
    f.change || coalesce(' (silences the check: ' || f.silenced_by || ')', '') as change,
    f.ts,
    coalesce(f.attempts, 1) as attempts,
    f.session_id,
    f.failure as failure_id,
    f.pass as pass_id,
    f.silenced_by is not null as is_silenced,
    coalesce(f.message, f.signature) as message,
    coalesce(f.subject, '') as subject,
    coalesce(f.runner, '') as runner,
    coalesce(f.place, '') as place,
    coalesce((select list(signature order by signature) from error_signature where action = f.failure), [f.signature]) as signatures
from proven_fix as f
join local_sessions as s using (session_id)
