-- Frees the keys that have been sealed. Each statement is run alone, with the list of keys.
update added.exported_lines set key = '', project = null where key in (select unnest($1::text[]));
delete from added.feedback where key in (select unnest($1::text[]));
delete from added.knowledge_keys where key in (select unnest($1::text[]))
