-- One row per correction or standing preference in a person's own words, with the tool call that it corrected, if any.
-- kept: session
-- internal
with corrections as (
    select
        *,
        list_has_any(cues, ['standing preference', 'house practice']) as is_standing,
        list_contains(cues, 'pushes back') or kind = 'rejection' as is_pushback
    from placed_passages
    where role = 'correction'
),

-- What a person can object to: a call that was stopped, or one that changed or ran something.
calls as (
    select session_id, action_id, seq, outcome in ('denied', 'interrupted') as was_stopped
    from actions
    where thread = 'main' and (outcome in ('denied', 'interrupted') or kind in ('edit', 'write', 'shell'))
),

turns as (
    select message_id as source, session_id, lag(seq, 1, -1) over (partition by session_id order by seq) as previous_turn
    from messages
    where author = 'human' and kind in ('prompt', 'queued', 'rejection')
),

with_calls as (
    select
        corrections.*,
        corrections.kind = 'rejection' or coalesce(calls.was_stopped and calls.seq > previous_turn, false) as stops_call,
        if(corrections.kind = 'rejection', corrections.action_id, if(calls.seq > previous_turn, calls.action_id, null)) as call
    from corrections
    join turns using (source, session_id)
    asof left join calls on calls.session_id = corrections.session_id and calls.seq < corrections.seq
),

weighed as (
    select
        with_calls.*,
        with_calls.weight + coalesce(weights.weight, 0) as total,
        cues || if(weights.reason is null, [], [weights.reason]) as reasons
    from with_calls
    left join surrounding_weights as weights on weights.reason = case
        when stops_call then 'stops a tool call'
        when is_pushback and call is not null then 'objects to a tool call'
    end
),

stopped as (
    select
        action_id as call,
        case
            when kind = 'shell' then '`' || regexp_replace(regexp_replace(command, '\s+', ' ', 'g'), '^(.{100}).+', '\1…') || '`'
            when kind in ('edit', 'write') then 'an edit of ' || parse_filename(path)
        end as stopped_call
    from actions
    where outcome in ('denied', 'interrupted')
)

select
    finding_id,
    session_id,
    source as evidence_id,
    seq,
    ts,
    'pattern' as type,
    if(is_pushback or stops_call, 'correction', 'commitment') as kind,
    text as content,
    'user' as source,
    'quoted' as basis,
    -- A total of 6 makes an entry active.
    (least(70 + 5 * (total - 6), 90) / 100)::double as confidence,
    if(is_standing, 'standing-preference', 'correction') as rule,
    reasons,
    if(is_pushback or stops_call, call, null) as corrected_action_id,
    if(stops_call, stopped_call, null) as stopped_call
from weighed
left join stopped using (call)
where total >= 3
