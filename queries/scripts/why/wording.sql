-- One row for a ledger entry's title and one for its approach: what it was taken from, and where that is.
with chosen as (
    select unnest(['title', 'approach']) as part, unnest([title, approach], recursive := true)
    from entry_wording
    where project = $project and id = $id
),

places as (
    select message_id as source, file, line from messages
    union all
    select action_id, file, line from actions
)

select part || ' from the ' || replace(witness, '_', ' ') as heading, coalesce(file || ':' || line, source) as place
from chosen
left join places using (source)
where witness is not null
order by part desc
