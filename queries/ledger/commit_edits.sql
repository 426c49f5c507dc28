-- One call whose changes are in a commit. `lines` counts the commit's changed lines that the call wrote, out of `size`.
-- `first_lines` counts those that no earlier commit had; the rest are repeats, by a squash or by chance.
-- Files are matched by name alone, as they may have moved, or been edited in another worktree.
-- kept: project
-- only with: standing_commits
-- internal
with changed as (
    select project, hash, authored_at, committed_at, name, len(lines) as file_size, unnest(lines) as line
    from (
        select
            project, hash, parse_filename(path) as name,
            list_distinct(added || list_transform(removed, lambda line: ~line)) as lines
        from repo_changes
    )
    join standing_commits using (project, hash)
),

written as (
    select project, session_id, action, seq, ts, name, len(lines) as edit_size, unnest(lines) as line
    from (
        select *, parse_filename(path) as name, added || list_transform(removed, lambda line: ~line) as lines
        from edit_lines
    )
    join local_sessions using (session_id)
),

-- Any large commit has a few common lines by chance. So the matching lines must make up much of the edit, or much of
-- the commit's change to the file.
hits as (
    select project, hash, name, line, session_id, action, seq, ts, authored_at
    from changed
    join written using (project, name, line)
    where ts between authored_at - interval 30 day and committed_at + interval 1 minute
    qualify count(*) over (partition by project, hash, name, action) >= least(0.4 * edit_size, 0.6 * file_size)
),

ranked as (
    select *, authored_at = min(authored_at) over (partition by action, name, line) as is_first from hits
),

-- A line belongs to the last call that wrote it. Calls after the author date count last, since only an amend can
-- include them.
owned as (
    select project, hash, unnest(arg_max(
        {session_id: session_id, action: action, seq: seq, is_first: is_first},
        (ts <= authored_at + interval 1 minute, ts, seq, action)
    ))
    from ranked
    group by project, hash, name, line
)

select project, hash, session_id, action, seq, count(*) as lines, count(*) filter (is_first) as first_lines, size
from owned
join (select project, hash, count(*) as size from changed group by all) using (project, hash)
group by all
