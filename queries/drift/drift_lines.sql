-- One row per spec and line that a change touched, with its state now: kept, undone (written, then taken back),
-- removed (it was there before the work), or context (the change left it as it was).
-- internal
with changes as materialized (
    select *,
        list_transform(string_split(old_text, chr(10)), lambda line: trim(line, e' \t\r')) as old_lines,
        list_transform(string_split(new_text, chr(10)), lambda line: trim(line, e' \t\r')) as new_lines,
        max(step) filter (operation = 'commit') over (partition by spec_path order by step) as last_commit
    from drift_changes
),

-- A whole file is lost to a later delete, or to a restore with no commit between.
losses as (
    select edit.spec_path, edit.step, bool_or(loss.operation = 'restore') as is_restored
    from (select spec_path, session_id, step, path from changes where operation in ('edit', 'write')) as edit
    join (select spec_path, session_id, step, path, operation, last_commit from changes
          where operation in ('delete', 'restore')) as loss
        on loss.spec_path = edit.spec_path and loss.step > edit.step
    where (edit.path = loss.path or starts_with(edit.path, loss.path || '/') or (loss.path = '' and loss.operation = 'restore'))
        and (loss.operation = 'delete' or (edit.step > coalesce(loss.last_commit, 0) and loss.session_id = edit.session_id))
    group by all
),

rewrites as (
    select spec_path, path, max(step) as last_write from changes where operation = 'write' group by all
),

sides as (
    select spec_path, step, path, true as is_new, unnest(new_lines) as text, generate_subscripts(new_lines, 1) as position
    from changes where operation in ('edit', 'write', 'run')
    union all
    select spec_path, step, path, false, unnest(old_lines), generate_subscripts(old_lines, 1)
    from changes where operation = 'edit'
),

compared as (
    select spec_path, step, path, text, min(position) as position, bool_or(is_new) as is_new, bool_or(not is_new) as is_old
    from sides
    where text != '' or position = 1
    group by all
),

followed as (
    select compared.*, losses.step is not null as is_lost,
        max(step) filter (not is_new and is_restored is not true) over (partition by spec_path, path, text) as last_removal
    from compared
    left join losses using (spec_path, step)
    where is_new or is_restored is not true
),

lines as (
    select spec_path, step, position, text,
        case
            when not is_new then 'removed'
            when is_lost or last_removal > step or last_write > step then case when not is_old then 'undone' end
            when is_old then 'context'
            else 'kept'
        end as state
    from followed
    left join rewrites using (spec_path, path)
    union all
    select spec_path, step, 1, path, 'removed' from changes where operation in ('delete', 'move')
)

select spec_path, step, changes.session_id, changes.action_id, changes.ts, changes.path, changes.operation,
    lines.position, lines.text, lines.state
from lines
join changes using (spec_path, step)
where state is not null
