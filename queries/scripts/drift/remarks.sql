-- One row per thing that was run, printed or said, in order. A row of kind `unseen` is a subagent that may have changed
-- files, but whose transcript is missing.
select work, kind, id, session_id, ts, text, name, operation, has_passed
from (
    select work, 'command' as kind, action_id as id, session_id, ts, seq, position, name, operation,
        left(array_to_string([program] || args, ' '), 300) as text,
        -- A pipe hides the exit status of tests that failed.
        outcome = 'ok' and not (operation is not distinct from 'test'
            and action_id in (select action from test_evidence where 'fail' in (summary, status))) as has_passed
    from calls join (select * rename (action as action_id) from command) using (action_id, session_id)
    where (not is_plumbing or program = 'mkdir') and outcome in ('ok', 'error')
    union all by name
    select work, 'commit' as kind, action_id as id, session_id, ts, seq, position, message as text
    from calls join (select * rename (action as action_id) from commit_message) using (action_id, session_id)
    where outcome = 'ok' and not contains(command, '--allow-empty')
    union all by name
    select work, 'output' as kind, action_id as id, session_id, ts, seq, concat_ws(chr(10), path, output) as text
    from calls
    where kind in ('read', 'search', 'shell') and outcome = 'ok' and not contains(concat(path, command), '/plans/')
    union all by name
    select work, 'unseen' as kind, action_id as id, session_id, ts, seq
    from calls
    where kind = 'agent' and outcome != 'denied' and not is_read_only
        and not regexp_matches(coalesce(delegated_to, ''), '(?i)explore|plan|review')
        and (work, session_id) not in (select (work, session_id) from calls where thread != 'main')
    union all by name
    select work, author as kind, message_id as id, session_id, ts, seq, left(text, 8000) as text
    from messages join (select distinct work, session_id from chosen) as own using (session_id)
    semi join chosen
        on chosen.work = own.work and chosen.session_id = messages.session_id
        and seq between from_seq and coalesce(to_seq, seq)
    where (author = 'human' or messages.kind = 'text') and text is not null and is_rewound is not true
        and ($since::timestamp is null or ts >= $since)
)
order by work, ts, session_id, seq, position, kind
