-- One row per spec, session and file that the work in the spec's scope changed, with the number of new lines that last.
-- internal
with changed as (
    select spec_path, session_id, path, count(*) as lines, arg_min(action_id, step) as action_id
    from drift_lines
    where state = 'kept' and path is not null
    group by all
)

select changed.*, actions.file, actions.line
from changed
join actions using (action_id)
