-- One row per task that edited files of its checkout, with the five that it edited most.
-- kept: session
-- internal
with edits as (
    select a.session_id, a.task_id, substr(a.path, length(s.top) + 2) as path, count(*) as times
    from actions as a
    join (select session_id, coalesce(worktree, root) as top from sessions) as s using (session_id)
    where a.kind in ('edit', 'write') and a.outcome = 'ok' and starts_with(a.path, s.top || '/')
    group by all
)

select session_id, task_id, list(path order by times desc, path)[:5] as paths
from edits
group by all
