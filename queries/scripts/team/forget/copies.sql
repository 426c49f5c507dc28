-- Adds the records that the forgotten sessions own, so that they also go from forks that copied them. A record that a
-- forgotten session had copied stays, if the session that owns it stays. `keepers` lists those owners.
create or replace temp table whole as select distinct session_id from doomed_sessions where is_whole;

create or replace temp table keepers as
select session_id from messages anti join whole using (session_id)
where message_id in (select message_id from archived.messages semi join whole using (session_id))
union
select session_id from actions anti join whole using (session_id)
where action_id in (select action_id from archived.calls semi join whole using (session_id));

insert into doomed_things
with held (session_id, thing) as (
    select session_id, md5_number_lower(message_id) from archived.messages
    union all select session_id, md5_number_lower(action_id) from archived.calls
    union all select session_id, md5_number_lower(action_id) from archived.results
    union all select session_id, md5_number_lower({RESPONSE_ID}) from archived.usage
    -- A summary in another file names the session that it is about by one of these.
    union all select session_id, thing from archived.occurrences where ts is not null
)

select thing from held semi join whole using (session_id)
except
select thing from held semi join keepers using (session_id);

insert into doomed_things
select fact_id from teammates.facts semi join whole using (session_id) where not (is_repeat or is_local);

insert into doomed_ids
with sent (session_id, id, is_copy) as (
    select session_id, response_id, is_repeat or is_local from teammates.usage
    union all select session_id, message_id, is_repeat or is_local from teammates.messages
    union all select session_id, action_id, is_repeat or is_local from teammates.actions
)

select id from sent semi join whole using (session_id) where not is_copy
union all
-- A fork takes the title along.
select {EVENT_ID} from archived.events
where kind = 'title' and value::text in (select value::text from archived.events semi join whole using (session_id))
    and session_id in (select session_id from archived.occurrences semi join doomed_things using (thing));

insert into doomed_sessions
select session_id, false from teammates.sessions
semi join (from teammates.sessions semi join whole using (session_id)) using (store_id, title);

insert into doomed_things select distinct md5_number_lower(id) from doomed_ids where id <> '';
