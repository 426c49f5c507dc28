-- One row per human request, with the work up to the next.
select task_id, session_id, text, ts, seq, if(kind = 'unqueued', 'queued', kind) as kind
from derived.message_places join archived.messages using (session_id, row_id)
where is_request
