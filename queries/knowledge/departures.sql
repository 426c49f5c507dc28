-- One identifier or file that a claim names and that is gone from the default branch, with when and how it left. Code
-- that a session wrote does not count as gone while it may still be committed or merged.
-- kept: project
-- only with: repo_files
-- internal
with named as (
    select distinct project, unnest(names) as name, false as is_file from claim_names
    union
    select project, unnest(files), true from claim_names
),

-- A file that only moved to another folder is still there.
absent as (
    select project, name, is_file, if(is_file, parse_filename(name, 'forward_slash'), name) as word, head_at
    from named
    join (select project, max(head_at) as head_at from repositories semi join repo_files using (project) group by all) using (project)
    anti join (
        select project, name as word, false as is_file from repo_names where not is_prose
        union all
        select project, parse_filename(path, 'forward_slash'), true from repo_files
    ) as there
        on (there.project, there.word, there.is_file)
            = (named.project, if(named.is_file, parse_filename(name, 'forward_slash'), name), named.is_file)
),

changes as (
    select project, hash, path, old_path, change, dropped_names, subject, committed_at
    from repo_changes
    join repo_commits using (project, hash)
    anti join (from repo_files where not is_read) using (project, path)
    where is_on_default
),

drops as (
    select project, name, is_file, max(committed_at) as dropped_at, arg_max((hash, subject), (committed_at, hash)) as dropped_by
    from (
        select *, unnest(dropped_names) as word, false as is_file from changes
        union all by name
        select * replace (coalesce(old_path, path) as path), parse_filename(coalesce(old_path, path), 'forward_slash') as word, true as is_file
        from changes
        where change in ('deleted', 'renamed')
    )
    join absent using (project, word, is_file)
    where not is_file or ends_with('/' || path, '/' || name) or ends_with(name, '/' || path)
    group by all
),

edits as (
    select
        project, name, is_file, path, action, session_id, seq, e.ts, is_written, head_at,
        -- Whether we would see this edit's commit: the edit was made in a clone that is read, or on one of its
        -- branches.
        (project, root) in (select (project, root) from repositories)
        or (project, e.branch) in (select (project, b.name) from repo_branches as b where not (is_gone or is_default)) as is_in_sight
    from (
        select *, unnest(written) as word, false as is_file, true as is_written from edit_names
        union all by name
        select *, unnest(erased) as word, false as is_file, false as is_written from edit_names
        union all by name
        select *, parse_filename(path, 'forward_slash') as word, true as is_file, true as is_written from edit_names
    ) as e
    join local_sessions using (session_id)
    join absent using (project, word, is_file)
    anti join (from repo_files where not is_read) using (project, path)
    where not is_file or ends_with('/' || path, '/' || name) or ends_with(name, '/' || path)
    qualify row_number() over (partition by project, name, is_file, path order by e.ts desc, seq desc, action) = 1
),

writes as (
    select
        e.project, e.name, e.is_file, max(e.ts) as written_at, arg_max(e.action, (e.ts, e.action)) as action,
        arg_max(e.path, (e.ts, e.action)) as path,
        max(e.ts) filter (
            case
                when o.outcome = 'open' and e.is_in_sight then true
                when not e.is_written or o.outcome in ('abandoned', 'reverted') then false
                -- A file that is never committed may be one that git ignores.
                when e.is_file then true
                when o.outcome = 'merged' and changed_at >= e.ts then false
                else e.head_at < e.ts + if(e.is_in_sight, interval 30 day, interval 1 hour)
            end
        ) as pending_at
    from edits as e
    left join (select project, path, max(committed_at) as changed_at from changes group by all) using (project, path)
    left join ledger_spans as s on s.session_id = e.session_id and e.seq between s.from_seq and s.to_seq
    left join work_outcomes as o on (o.project, o.id) = (s.project, s.id)
    group by all
)

select
    project, name, is_file, if(dropped_at is null, action, null) as action, coalesce(dropped_at, written_at) as left_at,
    '`' || name || '` ' || case
        when dropped_at is not null then 'left the repository in commit ' || left(dropped_by[1], 8) || ', "' || dropped_by[2] || '"'
        when is_file then 'was written by a session, and is not in the repository'
        else 'was in ' || path || ' when a session edited it, and is not in the repository'
    end as reason
from drops
full join writes using (project, name, is_file)
where pending_at is null or pending_at < dropped_at
