-- One successful change of a file, its path relative to the repository where it lies inside. Scratch files are left out.
-- kept: session
-- internal
with changes as (
    select action_id as action, session_id, seq, ts, path, relative_path, kind = 'write' and made_new_file as is_created
    from actions
    semi join edited_file on action = action_id
    union all
    select action, session_id, seq, ts, path, if(starts_with(path, worktree || '/'), path[length(worktree) + 2:], null), false
    from (select action, session_id, seq, ts, replace(unnest(files), '\', '/') as path from bead_seen)
    join sessions using (session_id)
)

select action, session_id, seq, ts, coalesce(relative_path, path) as path, is_created
from changes
where relative_path is not null
    or not regexp_matches(path, '^(/private)?/(tmp|var/folders)/|./\.claude[^/]*/|/projects/[^/]+/memory/|/AppData/Local/Temp/')
