-- One row per spec and line that a change touched, with its state now: kept, undone (written, then taken back),
-- removed (it was there before the work), or context (the change left it as it was).
-- internal
with changes as materialized (
    select *,
        list_transform(string_split(regexp_replace(old_text, stub, '', 'g'), chr(10)), lambda line: trim(line, e' \t\r')) as old_lines,
        list_transform(string_split(regexp_replace(new_text, stub, '', 'g'), chr(10)), lambda line: trim(line, e' \t\r')) as new_lines,
        max(step) filter (operation = 'commit') over (partition by spec_path order by step rows between unbounded preceding and 1 preceding)
            as last_commit,
        max(step) filter (operation = 'unstash') over (partition by spec_path) as last_unstash
    from (
        -- A note of what is left to do is a plan, and so is a function whose body only says so.
        select *, '(?m)(?:^|[ \t])(?://|#|/?\*|--|<!--) ?(?:TODO|FIXME)\b.*|^.*[:{]\s*\n(?:\s*""".*"""\n)?\s*'
            || '(?:raise NotImplementedError|(?:todo|unimplemented)!\(|(?:throw new \w+|panic)\(.(?i:not (?:yet )?implemented|todo)).*' as stub
        from drift_changes
    )
),

reverted as (
    select made.spec_path, made.session_id, made.step, coalesce(made.last_commit, 0) as first_step
    from changes as made
    join changes as undo on undo.spec_path = made.spec_path and undo.step > made.step
    where made.operation = 'commit' and undo.operation = 'revert' and case
        when undo.new_text = 'HEAD' then undo.last_commit = made.step and undo.session_id = made.session_id
        else length(made.new_text) >= 7 and left(undo.new_text, 7) = left(made.new_text, 7)
    end
),

-- A whole file is lost to a later delete, to a restore or a lasting stash with no commit between, or with its commit.
losses as (
    select spec_path, step, bool_or(is_restored) as is_restored
    from (
        select edit.spec_path, edit.step, loss.operation != 'delete' as is_restored
        from (select spec_path, session_id, step, path from changes where operation in ('edit', 'write')) as edit
        join (select spec_path, session_id, step, path, operation, last_commit from changes
              where operation in ('delete', 'restore') or (operation = 'stash' and step > coalesce(last_unstash, 0))) as loss
            on loss.spec_path = edit.spec_path and loss.step > edit.step
        where (edit.path = loss.path or starts_with(edit.path, loss.path || '/') or (loss.path = '' and loss.operation != 'delete'))
            and (loss.operation = 'delete' or (edit.step > coalesce(loss.last_commit, 0) and loss.session_id = edit.session_id))
        union all
        select spec_path, changes.step, true
        from changes
        join reverted using (spec_path, session_id)
        where changes.step between first_step + 1 and reverted.step
    )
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
