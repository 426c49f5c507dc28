-- Moves keys to other claims.
update added.knowledge_keys as issued set claim_id = moved.claim_id
from (select unnest($keys) as key, unnest($claims) as claim_id) as moved
where issued.key = moved.key
