-- One row per file of a project that sessions read or changed with success, by its path in the repository.
with touched as (
    select
        project, session_id, kind, ts,
        case
            when starts_with(path, worktree || '/') then path[length(worktree) + 2:]
            when starts_with(path, root || '/') then path[length(root) + 2:]
        end as inside
    from actions
    join sessions using (session_id)
    where kind in ('read', 'edit', 'write') and outcome = 'ok'
)

select
    project,
    regexp_replace(inside, '^(\.claude/|\.)worktrees/[^/]+/', '') as path,
    count(*) filter (kind = 'read') as read_count,
    count(*) filter (kind <> 'read') as change_count,
    count(distinct session_id) as session_count,
    max(ts) as last_used_at
from touched
where inside is not null
group by all
