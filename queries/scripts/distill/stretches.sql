-- The work that a model is shown for a spec or plan: its four latest sessions, each with its first and last `seq`. The
-- session in which a plan was approved counts only from the plan on.
select session_id, coalesce(min(seq) + 1, 0), null::bigint
from (select unnest(($sessions::text[])[:4]) as session_id)
left join (from plan_step where 'plan:' || plan = $spec) using (session_id)
group by session_id
order by all
