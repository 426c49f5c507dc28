-- Lists the files that are read again and in which no session was found before. Their old rows were filed under the
-- file's name, as release 1 did with SDK streams.
create or replace temp table renamed as
select source_id from archived.sources as old join new_sources as new using (source_id)
where old.generation < new.generation and (old.state ->> 'session') is null;

insert into archived.stale_sessions
select distinct session_id, false from archived.session_sources semi join renamed using (source_id)
