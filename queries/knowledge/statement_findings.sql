-- One row per passage of prose that may be worth keeping, weighed by its wording and by what happened around it.
-- kept: session
-- internal
with weights as (
    select map(list(reason), list(weight)) as of_reason from surrounding_weights where role = 'statement'
),

weighed as (
    select
        statement_surroundings.*,
        weight + coalesce(list_sum(list_transform(surroundings, lambda reason: of_reason[reason])), 0) as total
    from statement_surroundings, weights
)

select
    finding_id,
    session_id,
    source as evidence_id,
    seq,
    ts,
    case
        when list_has_any(cues, ['diagnoses', 'tells what was wrong']) then 'learned'
        when regexp_matches(heading, '(?i)cause|problem|issue|bug|gotcha|lesson|learn') then 'learned'
        when list_has_any(cues, ['chooses', 'gives the reason for a choice', 'names a fix']) then 'decision'
        when regexp_matches(heading, '(?i)decision') then 'decision'
        when list_has_any(cues, ['warns of a pitfall', 'names harm', 'gives a cause', 'draws a consequence']) then 'learned'
        else 'fact'
    end as type,
    null::varchar as kind,
    text as content,
    if(author = 'human', 'user', author) as source,
    'quoted' as basis,
    -- A total of 15 makes an entry active.
    (least(70 + 2 * (total - 15), 90) / 100)::double as confidence,
    'statement' as rule,
    cues || surroundings as reasons,
    restated
from weighed
where total >= 12
