-- Empty tables for what is about to be forgotten, shaped like added.forgotten_*. The other scripts here fill them.
create or replace temp table doomed_sessions (session_id text, is_whole boolean);
create or replace temp table doomed_things (thing ubigint);
create or replace temp table doomed_ids (id text);
-- With --matching, matching.sql replaces this macro.
create or replace temp macro holds(value) as false;
create or replace temp macro any_holds(texts) as coalesce(list_bool_or(list_transform(texts, lambda one: holds(one))), false);
