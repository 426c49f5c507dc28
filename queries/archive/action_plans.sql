-- One row per call that puts a plan to the user, whatever its outcome.
select action_id, session_id, input ->> (decoded ->> 'plan_ref') as text
from derived.action_places join archived.calls using (session_id, row_id)
where kind = 'plan'
