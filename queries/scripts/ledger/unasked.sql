-- One commit that a session made under a root, and that git has not been asked about.
select action, session_id, hash, subject, epoch(ts)
from commit_seen
where session_id in (select session_id from sessions where project = $project and root = $root)
    and action not in (select source from archived.ledger_sources where project = $project)
order by all
