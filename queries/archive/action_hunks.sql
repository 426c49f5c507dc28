-- One row per passage that an edit or a write replaces, whatever the call's outcome.
select
    action_id, session_id, position,
    coalesce(input ->> (hunk ->> 'old_ref'), '') as old_text, coalesce(input ->> (hunk ->> 'new_ref'), '') as new_text
from (
    select
        action_id, session_id, input, unnest(decoded -> '$.hunks[*]') as hunk,
        generate_subscripts(decoded -> '$.hunks[*]', 1) as position
    from derived.action_places join archived.calls using (session_id, row_id)
    where kind in ('edit', 'write')
)
