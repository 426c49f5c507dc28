-- Leaves one row for each doomed session, and finds the keys that go.
create or replace temp table doomed_sessions as
select session_id, bool_or(is_whole) as is_whole from doomed_sessions where session_id is not null group by all;

create or replace temp table doomed_keys as
select key from added.knowledge_keys where {own}
union select key from teammates.knowledge where key is not null and ({teammates})
