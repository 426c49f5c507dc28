-- One row per key that an entry may have in a knowledge.jsonl: its own, a former one, or one that it came with.
-- internal
select key as name, key from local_knowledge
union
select alias, key from knowledge_aliases
union
select n.file_key, k.key
from added.notes as n
join entry_claims as m on m.claim_id = n.note_id
join entry_keys as k on k.entry_id = m.entry_id and k.is_current
where n.file_key is not null
