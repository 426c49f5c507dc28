-- One row per former key of an entry, with the key that it has now.
select former.key as alias, present.key, present.project
from entry_keys as former
join entry_keys as present on present.entry_id = former.entry_id and present.is_current
where not former.is_current
