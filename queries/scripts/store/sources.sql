-- Notes how far each file has been read, and drops the losses that reading it again has made out of date.
delete from archived.sources where source_id in (select source_id from new_sources);
insert into archived.sources by name select * {cleaned} from new_sources;

delete from archived.issues as old using new_sources as new
where old.source_id = new.source_id and (old.generation < new.generation or old.kind in ('unreadable_file', 'unknown_format'))
