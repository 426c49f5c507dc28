-- One commit that a session made, that holds a session's work, or that the git hook recorded. `entry_id` is the ledger
-- entry whose edits it holds, or null for an orphan: the hook's commit with no session and no Task-Id trailer.
-- `is_from_git` says that git gave the files and `full_hash`; otherwise the files are those that the transcript shows, and
-- may be too few. `action_id` is the call that made it. An amended commit counts once.
-- kept: project
with own_beads as (
    select distinct session_id, bead from bead_seen where event in ('claimed', 'closed')
),

-- A commit often comes after the next bead has begun, and then its subject says whose it is.
named as (
    select action, subject, list(distinct bead) as beads
    from commit_seen
    join own_beads using (session_id)
    where list_contains(regexp_extract_all(subject, '\w[\w-]*(?:\.\d+)*'), bead)
    group by all
),

seen as (
    select
        commit_seen.*,
        spans.project,
        coalesce(
            commit_seen.task,
            case when len(named.beads) = 1 and not starts_with(spans.id, named.beads[1] || '.') then named.beads[1] end,
            spans.id
        ) as entry_id,
        entry_id <> spans.id as is_named,
        coalesce(lag(seq) over (partition by session_id order by seq, hash), -1) as previous_seq,
        coalesce(lead(is_amend) over (partition by session_id, commit_seen.branch order by seq, hash), false) as is_amended
    from commit_seen
    join ledger_spans as spans using (session_id)
    left join named using (action, subject)
    where seq between from_seq and to_seq
),

edited as (
    select seen.action, seen.previous_seq, list(distinct path) as files
    from seen
    join work_edits using (session_id)
    where work_edits.seq > previous_seq and work_edits.seq < seen.seq and not regexp_matches(path, '^(/|.:)')
    group by all
),

-- The entry that a commit belongs to: the one that wrote most of its lines. If none wrote any, the one that opened its
-- pull request, else that of its surest link to a session.
holders as (
    select project, hash as full_hash, arg_max((id, session_id), (lines, id, session_id)) as holder, list(id) as ids
    from (
        select edits.project, hash, spans.id, edits.session_id, sum(lines) as lines
        from commit_edits as edits
        semi join in_commit using (session_id, hash)
        join ledger_spans as spans on spans.session_id = edits.session_id and seq between from_seq and to_seq
        group by all
        union all
        select project, hash, coalesce(opened.id, entry_id), session_id, confidence
        from commit_sessions
        join (select project, hash, pr as number from repo_commits) using (project, hash)
        left join (from entry_pull_requests where is_to_repository) as opened using (project, number)
        where basis in ('files', 'time')
    )
    group by all
),

changes as (
    select
        project, hash,
        list_distinct(list(path) || list(old_path)) as files,
        coalesce(list(path order by path) filter (change in ('added', 'renamed')), []) as files_created
    from repo_changes
    group by all
),

recorded as (
    from archived.commits
    qualify row_number() over (partition by project, hash order by session_id nulls first) = 1
),

-- An amend keeps the parents and the author's date, and leaves the earlier commit behind.
from_git as (
    select
        project, hash as full_hash, subject, committed_at, task, files, files_created,
        session_id is null and row_number() over (
            partition by project, parents, authored_at order by committed_at desc, recorded_at desc
        ) = 1 and (project, hash) not in (
            select (project, hash) from repo_commits anti join standing_commits using (project, hash) where not is_bot
        ) as is_from_hook
    from recorded
    union all
    select project, hash, subject, committed_at, task, coalesce(files, []), coalesce(files_created, []), false
    from repo_commits
    anti join recorded using (project, hash)
    left join changes using (project, hash)
),

-- A commit that printed no hash, and that only the git hook recorded, is matched by its subject and time.
hashed as (
    select
        seen.*,
        coalesce(makers.hash, seen.hash, recorded.hash)[:7] as key,
        list_distinct(seen.files || coalesce(edited.files, [])) as likely_files
    from seen
    left join edited using (action, previous_seq)
    left join commit_makers as makers
        on makers.action = seen.action and seen_subject = seen.subject and seen_hash is not distinct from seen.hash
    left join recorded
        on recorded.project = seen.project
        and seen.hash is null and starts_with(recorded.subject, seen.subject)
        and (recorded.subject = seen.subject or starts_with(seen.subject, 'Merge branch '))
        and recorded.committed_at between seen.ts - interval 2 second and seen.ts + interval 10 minute
    where makers.hash is not null or not is_amended
    qualify row_number() over (
        partition by seen.action, seen.hash, seen.subject order by recorded.committed_at, recorded.hash
    ) = 1
),

made as (
    from hashed
    where key is not null
    qualify row_number() over (partition by project, key order by ts, session_id, seq) = 1
)

select
    project,
    key as hash,
    coalesce(if(starts_with(full_hash, made.hash), nullif(made.subject, ''), null), git.subject, made.subject) as message,
    coalesce(made.ts, git.committed_at) as ts,
    list_sort(coalesce(
        git.files,
        -- The edits since the last commit are taken for this one's only if git counted at least as many files.
        case when len(likely_files) <= made.file_count then likely_files else made.files end
    )) as files,
    coalesce(git.files_created, []) as files_created,
    full_hash is not null as is_from_git,
    coalesce(
        git.task,
        if(made.is_named or holder is null or list_contains(ids, made.entry_id), made.entry_id, null),
        holder[1]
    ) as entry_id,
    coalesce(made.session_id, holder[2]) as session_id,
    made.action as action_id,
    full_hash
from made
full join (select *, full_hash[:7] as key from from_git left join holders using (project, full_hash)) as git
    using (project, key)
where made.action is not null or holder is not null or is_from_hook
