-- One row per fact of any predicate. `subject` and `object` are its first two arguments, and `arguments` has them all.
-- `user` and `store_id` are as in `sessions`.
select *, (from own_user) as "user", null::text as store_id from local_facts
union all
select
    printf('%016x', fact_id), predicate, arguments[1], arguments[2], confidence, rule, session_id, ts, arguments,
    "user", store_id
from teammates.facts
where not (is_repeat or is_local)
