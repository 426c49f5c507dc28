-- The sessions that ended before the variable `before`, and the earlier records of those that went on.
insert into doomed_sessions
select session_id, max(ended_at) < getvariable('before')
from (
    select session_id, started_at, ended_at from local_sessions
    union all
    select session_id, started_at, ended_at from teammates.sessions
)
group by session_id
having min(started_at) < getvariable('before');

insert into doomed_ids
with dated (session_id, id, ts) as (
    select session_id, message_id, ts from archived.messages
    union all select session_id, action_id, ts from archived.calls
    union all select session_id, action_id, ts from archived.results
    union all select session_id, {RESPONSE_ID}, ts from archived.usage
    union all select session_id, {EVENT_ID}, ts from archived.events
    union all select session_id, message_id, ts from teammates.messages
    union all select session_id, action_id, ts from teammates.actions
    union all select session_id, response_id, ts from teammates.usage
    union all select null, {ENTRY_ID}, started_at from teammates.ledger
    union all select null, {KEY_ID}, ts from teammates.knowledge
    union all select null, note_id, ts from added.notes
    union all select null, {BEAD_ID}, closed_at from archived.beads
)

select id from dated anti join (from doomed_sessions where is_whole) using (session_id) where ts < getvariable('before')
union all
-- A title was written from how the session began.
select session_id || ' title' from doomed_sessions where not is_whole;

insert into doomed_things
select fact_id from teammates.facts semi join (from doomed_sessions where not is_whole) using (session_id)
where ts < getvariable('before');
