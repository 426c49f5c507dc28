-- One row per session. `user` is whose it is. `store_id` names the store that a teammate's came from, and is null for
-- one read here. A teammate's has no `root` or `worktree`, which are folders of this machine.
select *, (from own_user) as "user", null::text as store_id from local_sessions
union all by name
select * exclude (bundle_id, sent_project, is_repeat, is_local, root)
from teammates.sessions
where not (is_repeat or is_local)
