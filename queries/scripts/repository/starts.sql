-- One project, with the repositories on this disk in which its sessions ran, the start of its first session, and the
-- number of commits that its sessions made.
select
    project, coalesce(list(distinct root) filter (root in (select root from archived.folders)), []), min(started_at),
    sum(commits)
from derived.sessions
left join (select session_id, count(hash) as commits from commit_seen group by all) using (session_id)
group by project
