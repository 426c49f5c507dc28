-- One row per piece of evidence for an entry: the message or tool call, the rule that found it, and its reasons.
-- An echo (`is_echo`) repeats what the agent had been told, and adds no weight. A person's correction has
-- the tool call that it was about as `corrected_action_id`. `fact_id` is that of the `finding`.
with origins as (
    select message_id as evidence_id, file, line from messages
    union all
    select action_id, file, line from actions
    union all
    select note_id, file, line from added.notes
)

select
    k.key,
    c.project,
    c.session_id,
    c.evidence_id,
    c.seq,
    c.rule,
    c.ts,
    o.file,
    o.line,
    c.source,
    c.content,
    c.confidence,
    coalesce(c.reasons, []) as reasons,
    m.is_echo,
    c.corrected_action_id,
    c.fact_id
from claims as c
join entry_claims as m using (claim_id)
join entry_keys as k on k.entry_id = m.entry_id and k.is_current
left join origins as o on o.evidence_id = coalesce(c.evidence_id, c.claim_id)
where c.edit_of is null
