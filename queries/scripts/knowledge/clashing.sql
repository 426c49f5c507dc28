-- The keys that start like a wanted one, so that a long history is never fetched whole; and the last position.
select list(key) filter (left(key, $stem) in (select unnest($stems::text[]))), coalesce(max(position), 0)
from added.knowledge_keys
