-- One stretch of a session, by `seq`, and the ledger entry (`project`, `id`) that it belongs to. Every message,
-- action and response lies in exactly one: join on session_id and `seq between from_seq and to_seq`.
-- kept: project
with spans as (
    select stretches.*, sessions.project, sessions.root, sessions.started_at
    from stretches
    join local_sessions as sessions using (session_id)
),

deliveries as (
    select project, merged_branch as branch, committed_at as ts from repo_commits where pr is not null or landed_by = hash
    union all
    select project, spans.branch, ts
    from pull_request_seen join spans using (session_id)
    where event = 'created' and seq between from_seq and to_seq
),

-- Long-lived branches, which hold many pieces of work and so get no entry of their own: the default branch, one that
-- was merged or proposed on three days or more, and one with many sessions over weeks and no single day of delivery.
trunks as (
    select project, branch
    from (
        select project, branch, count(distinct session_id) as sessions, max(started_at) - min(started_at) as age
        from spans
        group by all
    )
    left join (select project, branch, count(distinct ts::date) as days from deliveries group by all) using (project, branch)
    where days >= 3 and sessions >= 3 and age >= interval 7 day
        or days is distinct from 1 and sessions >= 20 and age >= interval 14 day
    union
    select project, default_branch from repositories
),

branches as (
    select project, branch, min(regexp_extract(root, '[^/\\]*$')) as folder
    from spans
    where bead is null and branch is not null
    group by all
),

known as (
    select distinct project, id from beads
),

-- `bd` takes its prefix from the folder's name. A digit tells an id from an ordinary word.
prefixes as (
    select project, regexp_extract(id, '^(.*)-', 1) as prefix from known
    union
    select project, unnest([folder, 'bd']) from branches
),

candidates as (
    select project, branch, known.id, true as is_known
    from branches
    join known using (project)
    where contains('-' || translate(lower(branch), '/_', '--') || '-', '-' || replace(lower(known.id), '_', '-') || '-')
    union all
    select
        project,
        branch,
        regexp_extract(
            branch, '(?:^|[/_-])(' || regexp_escape(prefix) || '-[a-uw-z]{0,2}\d[a-z0-9]{0,4}(?:\.\d+)*)(?:$|[/_-])', 1
        ),
        false
    from branches
    join prefixes using (project)
    where prefix <> '' and contains(branch, prefix || '-')
),

named as (
    select project, branch, arg_max(id, (length(id), is_known, id)) as id
    from candidates
    where id <> ''
    group by all
)

select
    spans.project,
    coalesce(spans.bead, named.id, if(trunks.branch is null, regexp_replace(spans.branch, '^#', 'pr-'), null), spans.session_id) as id,
    case
        when coalesce(spans.bead, named.id) is not null then 'bead'
        when spans.branch is not null and trunks.branch is null then 'branch'
        else 'session'
    end as kind,
    spans.session_id,
    spans.from_seq,
    spans.to_seq,
    spans.bead,
    spans.branch
from spans
left join named using (project, branch)
left join trunks using (project, branch)
