-- One ledger entry with its title, approach, decisions and lessons, each from its best witness.
-- `approach_share` is how much of its edits the approach speaks for.
-- internal
with ordered as (
    select
        *,
        (title_rank, -share, turn, source, title) as title_order,
        (approach_rank, -share, turn, source, approach) as approach_order
    from entry_witnesses
)

select
    project,
    id,
    arg_min({ 'text': title, 'witness': witness, 'source': source }, title_order) filter (trim(title) <> '') as title,
    arg_min({ 'text': approach, 'witness': witness, 'source': source }, approach_order) filter (approach <> '') as approach,
    arg_min_null(share, approach_order) filter (approach <> '') as approach_share,
    coalesce(arg_min(decisions, title_order), []) as decisions,
    coalesce(arg_min(lessons, title_order), []) as lessons
from ordered
group by all
