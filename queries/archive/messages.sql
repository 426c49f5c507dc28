-- One row per piece of text.
select
    message_id, session_id, author, if(kind = 'unqueued', 'queued', kind) as kind, text, ts, thread, seq, task_id,
    action_id, question, cwd, branch, file, line::bigint as line, is_rewound
from derived.message_places join archived.messages using (session_id, row_id)
