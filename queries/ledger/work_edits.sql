-- One successful change of a file, its path relative to the repository where it lies inside. Scratch files are left out.
-- kept: session
-- internal
with changes as (
    select
        action,
        actions.session_id,
        actions.seq,
        actions.ts,
        edited_file.path,
        created_file.path is not null as is_created
    from edited_file
    left join created_file using (action, path)
    join actions on actions.action_id = action
    union all
    select action, session_id, seq, ts, replace(unnest(files), '\', '/'), false
    from bead_seen
),

folders as (
    select session_id, replace(root, '\', '/') || '/' as root, replace(cwd, '\', '/') || '/' as cwd
    from sessions
),

placed as (
    select
        changes.*,
        case
            when starts_with(path, root) then path[length(root) + 1:]
            when starts_with(path, cwd) then path[length(cwd) + 1:]
        end as inside
    from changes
    left join folders using (session_id)
)

select
    action,
    session_id,
    seq,
    ts,
    coalesce(regexp_replace(inside, '^(\.claude/|\.)worktrees/[^/]+/', ''), path) as path,
    is_created
from placed
where inside is not null or not regexp_matches(path, '^(/private)?/(tmp|var/folders)/|./\.claude/|/AppData/Local/Temp/')
