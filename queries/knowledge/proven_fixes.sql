-- One row per error that a change is proven to have fixed, with that change in a sentence.
-- kept: session
-- internal
with edits as (
    select
        c.failure_id,
        c.seq,
        c.command,
        c.was_edited_before,
        if(starts_with(c.path, s.root || '/'), substr(c.path, length(s.root) + 2), c.path) as name,
        -- One edit, or the several of a MultiEdit.
        regexp_extract_all(array_to_string(a.input ->> '$..old_string', chr(10)), '\S(?:.*\S)?') as old_lines,
        regexp_extract_all(
            coalesce(a.input ->> 'content', a.input ->> 'new_source', array_to_string(a.input ->> '$..new_string', chr(10))),
            '\S(?:.*\S)?'
        ) as new_lines,
        a.kind = 'write' as is_whole_file
    from fix_changes as c
    join actions as a using (action_id)
    join sessions as s on s.session_id = c.session_id
),

changed_lines as (
    select
        * exclude (old_lines, new_lines),
        array_to_string(list_filter(old_lines, lambda line: not list_contains(new_lines, line)), ' ') as removed,
        array_to_string(list_filter(new_lines, lambda line: not list_contains(old_lines, line)), ' ') as put
    from edits
),

quoted as (
    select
        *,
        '`' || if(length(removed) > 110, left(removed, 100) || '…', removed) || '`' as old_text,
        '`' || if(length(put) > 150, left(put, 140) || '…', put) || '`' as new_text
    from changed_lines
),

differences as (
    select
        *,
        case
            when command is not null then 'running `' || command || '`'
            when is_whole_file and length(put) > 150 then 'writing ' || name
            when is_whole_file and put != '' then 'writing ' || new_text || ' to ' || name
            when removed != '' and put != '' then 'changing ' || old_text || ' to ' || new_text || ' in ' || name
            when put != '' then 'adding ' || new_text || ' to ' || name
            when removed != '' then 'removing ' || old_text || ' from ' || name
            else 'rearranging ' || name
        end as description
    from quoted
),

changes as (
    select
        failure_id,
        count(*) as change_count,
        list_sort(list_distinct(list(name))) as files,
        bool_or(was_edited_before) as is_own_file,
        bool_and(length(concat(removed, put)) <= 600) as is_small,
        list(description order by seq) as descriptions,
        list_sort(list_distinct(list(command))) as commands
    from differences
    group by failure_id
)

select
    r.*,
    a.ts,
    c.files,
    c.change_count,
    c.is_own_file,
    c.is_small,
    case
        when c.change_count = 1 or (c.change_count <= 3 and length(array_to_string(c.descriptions, ' and ')) <= 330)
            then array_to_string(c.descriptions, ' and ')
        when len(c.files) = 0 then 'running `' || array_to_string(c.commands[:2], '` and `') || '`'
        else
            c.change_count || ' changes to ' || array_to_string(c.files[:3], ', ')
            || if(len(c.files) > 3, ' and ' || (len(c.files) - 3) || ' more', '')
            || ', the last one ' || c.descriptions[-1]
    end as change
from recoveries as r
join changes as c using (failure_id)
join actions as a on a.action_id = r.pass_id
