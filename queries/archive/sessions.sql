-- One row per session. `user` is the person whose session it is. For a teammate's session, `store_id` names the store
-- that it came from, and `root` and `worktree` are null. For one read here, `store_id` is null.
select *, (from own_user) as "user", null::text as store_id from local_sessions
union all by name
select * exclude (bundle_id, sent_project, is_repeat, is_local, root)
from teammates.sessions
where not (is_repeat or is_local)
