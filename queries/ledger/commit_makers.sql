-- One commit that a call made, as the repository has it now, perhaps amended or rebased. `seen_hash` and `seen_subject`
-- are as in `commit_seen`. Where the call printed no hash, the commit is found by its subject and its time.
-- kept: project
-- only with: repo_commits
-- internal
with seen as (
    select project, commit_seen.* from commit_seen join local_sessions using (session_id)
),

known as (
    select
        *,
        -- Reduce git's default subject of a merge to the part that can be known from the `git merge` command.
        regexp_replace(
            subject,
            '^Merge (?:remote-tracking branch|branch|tag|commit) (''[^'']+'')(?: of \S+)?(?: into \S+)?$',
            'Merge branch \1'
        ) as asked_subject
    from repo_commits
),

found as (
    select seen.*, known.hash as full_hash, author, authored_at, parents, known.subject as own_subject, 0 as doubt
    from seen
    join known on known.project = seen.project and known.hash[:7] = seen.hash[:7] and starts_with(known.hash, seen.hash)
    union all
    select seen.*, known.hash, author, authored_at, parents, known.subject, 1 + least(
        abs(epoch(authored_at - ts)), abs(epoch(committed_at - ts))
    )
    from seen
    join (select *, unnest([subject, asked_subject]) as known_as from known) as known
        on known.project = seen.project and known_as = seen.subject
    where authored_at between ts - interval 2 second and ts + interval 10 minute
        or committed_at between ts - interval 2 second and ts + interval 10 minute
)

select
    found.project, standing.hash, action, session_id, seq, ts, found.hash as seen_hash, found.subject as seen_subject
from found
join (select * from standing_commits join (select project, hash, parents from known) using (project, hash)) as standing
    using (project, author, authored_at)
where standing.parents = found.parents or standing.subject = own_subject
qualify row_number() over (
    partition by action, found.hash, found.subject order by doubt, standing.hash <> full_hash, standing.hash
) = 1
