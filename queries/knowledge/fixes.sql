-- One row per proven fix of an error: `command` failed with the line `error`, `change` followed, and the same
-- command passed at `ts`. `signature` is the error without its paths, line numbers and addresses.
select
    s.project,
    f.signature,
    f.error,
    f.command,
    f.files,
    f.change,
    f.ts,
    f.attempts,
    f.session_id,
    f.failure_id,
    f.pass_id
from proven_fixes as f
join local_sessions as s using (session_id)
