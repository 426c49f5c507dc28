-- One row per option of a question to the user. A question without options has one row, with no `label`.
select
    action_id, session_id, option ->> 'question' as question, option ->> 'header' as header,
    option ->> 'label' as label, option ->> 'meaning' as meaning
from (
    select action_id, session_id, unnest(decoded -> '$.options[*]') as option
    from derived.action_places join archived.calls using (session_id, row_id)
    where kind = 'question'
)
