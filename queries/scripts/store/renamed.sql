-- A file in which no session was found had its rows under its own name, as an SDK stream had in release 1.
create or replace temp table renamed as
select source_id from archived.sources as old join new_sources as new using (source_id)
where old.generation < new.generation and (old.state ->> 'session') is null;

insert into archived.stale_sessions
select distinct session_id, false from archived.session_sources semi join renamed using (source_id)
