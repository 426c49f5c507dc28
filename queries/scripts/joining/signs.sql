-- One row per sign of which repository a session's folder holds. `kind` is one of:
-- - own: the session made a commit or a pull request of the project `value`
-- - history: git listed a commit of that project
-- - branch: that project has the session's branch
-- - remote: `value` is the address of a remote
with signs as (
    from checkout_sign where session_id in (select unnest($sessions::text[]))
),

work as (
    select action, session_id, folder from signs where kind = 'work'
),

requests as (
    select session_id, folder, url, title, branch from pull_request_seen join work using (action, session_id)
    where event = 'created'
    union all
    -- The client also notes a pull request that was only looked at, which may be another repository's.
    select session_id, null, regexp_extract(value::text, 'https?://[^"]+'), null, null
    from session_events
    anti join (from signs where kind = 'elsewhere') using (session_id)
    anti join pull_request_seen using (session_id)
    where kind = 'pr-link' and session_id in (select unnest($sessions::text[]))
),

branches as (
    select project, name as branch from repo_branches union select project, merged_branch from repo_commits
)

select session_id, folder, 'own' as kind, project as value
from commit_seen as seen
join work using (action, session_id)
join repo_commits as known on known.subject = seen.subject
where starts_with(known.hash, seen.hash) or authored_at between ts - interval 5 second and ts + interval 1 minute
union
select session_id, folder, 'own', project
from requests
join repo_commits on pr = try_cast(regexp_extract(url, '\d+$') as bigint)
where merged_branch = branch or pr_title = title
union
select session_id, folder, 'history', project from signs join repo_commits on hash[:7] = value
where kind = 'commit' and len(parents) > 0
union
select session_id, null, 'branch', branches.project
from local_sessions join branches using (branch)
where length(branch) >= 12 and session_id in (select unnest($sessions::text[]))
union
select session_id, folder, 'remote', value from signs where kind = 'remote'
union
select session_id, folder, 'remote', lower(regexp_extract(url, '://(.+?)(?:/-)?/(?:pull|merge_requests)/', 1)) from requests
order by all
