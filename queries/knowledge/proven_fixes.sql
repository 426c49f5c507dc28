-- One row per error that a change is proven to have fixed, with that change in a sentence.
-- kept: session
-- internal
with edits as (
    select
        c.failure_id,
        c.seq,
        c.command,
        c.was_edited_before,
        case
            when starts_with(c.path, s.worktree || '/') then substr(c.path, length(s.worktree) + 2)
            when starts_with(c.path, s.root || '/') then substr(c.path, length(s.root) + 2)
            else c.path
        end as name,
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

-- Among several changes, the telling ones are those that put in a name which the error asks for.
changes as (
    select
        r.* rename (command as checked),
        d.* exclude (failure_id),
        list_bool_or(list_transform(
            regexp_extract_all(r.error, '\b[A-Za-z]+_\w+|\b[a-z]+[A-Z]\w+|[''"`][\w.@/-]{4,}[''"`]'),
            lambda word: contains(concat(d.put, d.command), trim(word, '''"`')) and not contains(d.removed, trim(word, '''"`'))
        )) as is_telling
    from recoveries as r
    join differences as d using (failure_id)
    anti join actions as a on a.is_rewound and a.session_id = r.session_id and a.seq between r.failure_seq and r.pass_seq
),

summaries as (
    select
        session_id, failure_id, pass_id, failure_seq, pass_seq, first_seq, attempts, signature, error, checked, is_test,
        message, subject, runner, place, is_tool,
        count(*) as change_count,
        list_sort(list_distinct(list(name))) as files,
        bool_or(was_edited_before) as is_own_file,
        bool_and(length(concat(removed, put)) <= 600) as is_small,
        arg_min(description, seq) filter (is_telling) as telling,
        arg_min(coalesce(name, ''), seq) filter (is_telling) as telling_file,
        list(description order by seq) as descriptions,
        list_sort(list_distinct(list(command))) as commands
    from changes
    group by all
),

silenced as (
    select r.failure_id, arg_min(s.how, a.seq) as how
    from recoveries as r
    join actions as failed on failed.action_id = r.failure_id
    join silencing as s on s.session_id = r.session_id
    join actions as a on a.action_id = s.action
    where a.seq > r.failure_seq and a.seq <= r.pass_seq and (a.command is null or a.command is distinct from failed.command)
        -- Tests come and go in other work too, and a compiler or linter is not silenced by that.
        and (r.is_test or r.runner != '' or not starts_with(s.how, 'removes '))
    group by all
)

select
    c.* exclude (telling, descriptions, commands) rename (checked as command),
    a.ts,
    silenced.how as silenced_by,
    case
        when c.change_count = 1 or (c.change_count <= 3 and length(array_to_string(c.descriptions, ' and ')) <= 330)
            then array_to_string(c.descriptions, ' and ')
        when c.telling is not null then c.telling || ', one of ' || c.change_count || ' changes'
        when len(c.files) = 0 then 'running `' || array_to_string(c.commands[:2], '` and `') || '`'
        else
            c.change_count || ' changes to ' || array_to_string(c.files[:3], ', ')
            || if(len(c.files) > 3, ' and ' || (len(c.files) - 3) || ' more', '')
            || ', the last one ' || c.descriptions[-1]
    end as change
from summaries as c
join actions as a on a.action_id = c.pass_id
left join silenced on silenced.failure_id = c.failure_id
-- The state of a repository, a folder or a server changes in ways that are not seen here, so edits meanwhile prove nothing.
where c.telling is not null or not (c.is_tool is true or regexp_matches(c.error, '^fatal: |no matches found'))
