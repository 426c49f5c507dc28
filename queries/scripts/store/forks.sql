-- A new session that copies forgotten records may also have copied a title and a queue, which have no ids.
create or replace temp table new_forks as
select distinct session_id from new_occurrences where ts is not null and {is_copy} and not {is_touched};

insert into added.forgotten_sessions select session_id, false from new_forks;
insert into added.forgotten_things select md5_number_lower(session_id || ' title') from new_forks
