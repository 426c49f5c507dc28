-- One row per session of $sessions and file with changes that were not undone, with the lines by which the file grew.
with changes as (
    select changes.session_id, changes.path, action, changes.position, operation,
        len(string_split(coalesce(changes.new_text, hunks.new_text), chr(10)))
            - coalesce(len(string_split(nullif(coalesce(changes.old_text, hunks.old_text), ''), chr(10))), 0) as lines,
        max(changes.position) filter (operation in ('write', 'delete')) over (partition by changes.session_id, changes.path) as start
    from file_change as changes
    left join action_hunks as hunks on hunks.action_id = action and hunks.position = hunk
    where changes.session_id in (select unnest($sessions::text[])) and not is_undone
)

select changes.session_id, changes.path, lines, action_id, actions.ts, file, line
from (
    select session_id, path, sum(lines)::bigint as lines, arg_min(action, position) as action_id
    from changes
    where position >= coalesce(start, 0) and operation in ('edit', 'write')
    group by all
) as changes
join actions using (action_id)
order by changes.path, changes.session_id
