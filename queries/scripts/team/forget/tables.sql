-- What is about to be forgotten, in the shape of the lasting record. The other scripts here fill these tables.
create or replace temp table doomed_sessions (session_id text, is_whole boolean);
create or replace temp table doomed_things (thing ubigint);
create or replace temp table doomed_ids (id text);
