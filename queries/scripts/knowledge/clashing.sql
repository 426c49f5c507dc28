-- One row: the issued keys that start like a wanted key, and the last position issued. Only those keys can clash, so
-- the rest are not fetched.
select list(key) filter (left(key, $stem) in (select unnest($stems::text[]))), coalesce(max(position), 0)
from added.knowledge_keys
