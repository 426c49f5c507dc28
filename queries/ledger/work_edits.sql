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

-- A folder above the checkout, where a session may have started, is no top.
folders as (
    select
        session_id,
        list_transform(
            [root, worktree, if(starts_with(lower(worktree), lower(cwd) || '/'), null, cwd)],
            lambda top: replace(top, '\', '/') || '/'
        ) as tops
    from sessions
),

placed as (
    select
        changes.*,
        regexp_matches(path, '^([A-Za-z]:|(/mnt|/cygdrive)?/[a-z])/') as is_on_windows,
        list_filter(tops, lambda top: starts_with(path, top) or is_on_windows and starts_with(lower(path), lower(top)))[1]
            as own_top,
        path[length(own_top) + 1:] as inside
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
