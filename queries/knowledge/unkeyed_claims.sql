-- One row per claim that needs a key issued: an imported line that came with its own key, or the best claim of an entry
-- that has no key of the right type yet.
-- internal
with imported as (
    select note_id as claim_id, project, type, content, ts, file_key, true as is_declared
    from added.notes as n
    anti join added.knowledge_keys as k on k.claim_id = n.note_id and k.type != ''
    where file_key is not null
),

keys_at_hand as (
    select claim_id, type from added.knowledge_keys where type != ''
    union all
    select claim_id, type from imported
),

wanted as (
    select
        e.entry_id, c.claim_id, c.project, c.session_id, c.evidence_id, e.ts,
        coalesce(e.edited_type, c.type) as type,
        coalesce(e.edited_content, c.content) as content,
        c.is_declared or e.edited_type is not null as is_declared
    from entries as e
    join claims as c using (claim_id)
)

select * from imported
union all by name
select * exclude (entry_id)
from wanted as w
anti join (select m.entry_id, k.type from keys_at_hand as k join entry_claims as m using (claim_id)) as k
    on k.entry_id = w.entry_id and (k.type = w.type or not w.is_declared)
