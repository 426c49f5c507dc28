-- One row per item that a todo call lists, creates or changes, whatever the call's outcome.
select
    action_id, session_id, coalesce(todo ->> 'item', new_item) as item, todo ->> 'text' as text,
    todo ->> 'status' as status, is_whole_list
from (
    select
        calls.action_id, places.session_id, unnest(calls.decoded -> '$.todos[*]') as todo,
        (calls.decoded ->> 'is_whole_list') is not distinct from 'true' as is_whole_list,
        results.decoded ->> 'item' as new_item
    from derived.action_places as places
    join archived.calls using (session_id, row_id)
    left join archived.results on results.row_id = places.result_row_id
    where kind = 'todo'
)
