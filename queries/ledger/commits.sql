-- One commit that a session made or the git hook recorded. `entry_id` is its ledger entry, or null for an orphan: a
-- commit made outside a session with no Task-Id trailer. `is_from_git` says that git gave the files; otherwise they
-- are those that the transcript shows, and may be too few.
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
        coalesce(lag(seq) over (partition by session_id order by seq, hash), -1) as previous_seq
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

from_git as (
    select
        *,
        hash[:7] as short_hash,
        -- Of the subject that git gives a merge, the command shows only this much.
        regexp_replace(
            subject,
            '^Merge (?:remote-tracking branch|branch|tag|commit) (''[^'']+'')(?: of \S+)?(?: into \S+)?$',
            'Merge branch \1'
        ) as asked_subject
    from archived.commits
    qualify row_number() over (partition by project, hash order by session_id nulls first) = 1
),

-- A quiet commit printed no hash; git's commit of the same subject, made as the call ran, is the one.
hashed as (
    select
        seen.* replace (coalesce(seen.hash, from_git.hash)[:7] as hash, coalesce(from_git.subject, seen.subject) as subject),
        list_distinct(seen.files || coalesce(edited.files, [])) as likely_files
    from seen
    left join edited using (action, previous_seq)
    left join (select *, unnest([subject, asked_subject]) as known_as from from_git) as from_git
        on from_git.project = seen.project
        and from_git.known_as = case when seen.hash is null then seen.subject end
        and from_git.committed_at between seen.ts - interval 2 second and seen.ts + interval 10 minute
    qualify row_number() over (
        partition by seen.action, seen.hash, seen.subject order by from_git.committed_at, from_git.hash
    ) = 1
),

in_sessions as (
    select *, hash as key
    from hashed
    where hash is not null
    qualify row_number() over (partition by project, hash order by ts, session_id, seq) = 1
),

-- An amend keeps the parents and the author's date, and leaves the earlier commit behind.
standing as (
    select *, row_number() over (
        partition by project, parents, authored_at order by committed_at desc, recorded_at desc
    ) = 1 as is_latest
    from from_git
)

select
    project,
    coalesce(made.hash, git.short_hash) as hash,
    coalesce(nullif(made.subject, ''), git.subject, '') as message,
    coalesce(made.ts, git.committed_at) as ts,
    list_sort(coalesce(
        git.files,
        -- The edits since the last commit are taken for this one's only if git counted at least as many files.
        case when len(likely_files) <= made.file_count then likely_files else made.files end
    )) as files,
    coalesce(git.files_created, []) as files_created,
    git.hash is not null as is_from_git,
    coalesce(git.task, made.entry_id) as entry_id,
    made.session_id,
    made.action as action_id
from in_sessions as made
full join (select *, short_hash as key from standing) as git using (project, key)
where made.hash is not null or (git.session_id is null and git.is_latest)
