-- One row per issued key that leads to an entry. The current key is the oldest, unless someone has given the entry
-- another type than the one in that key. A key with an empty type is a placeholder for a key that held forgotten words.
-- internal
select
    e.project,
    e.entry_id,
    k.key,
    k.type,
    k.type = coalesce(e.edited_type, if(c.is_declared, c.type, k.type)) as is_fitting,
    row_number() over (partition by e.project, e.entry_id order by k.type = '', is_fitting desc, k.position) = 1 as is_current
from added.knowledge_keys as k
join entry_claims as m using (claim_id)
join entries as e using (entry_id)
join claims as c on c.claim_id = e.claim_id
