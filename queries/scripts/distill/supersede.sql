-- Deletes an answer when a later version of its extractor has answered for any of the same texts.
delete from added.answers as old using added.answers as new
where old.kind = new.kind and old.subject = new.subject and old.version < new.version and list_has_any(old.sources, new.sources)
