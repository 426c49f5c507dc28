-- One row per text that was said, typed or printed in this session.
select text from messages where session_id = $session
union all
select unnest([command, path, given_url, output]) from actions where session_id = $session
union all
select unnest([old_text, new_text]) from action_hunks where session_id = $session
union all
select text from action_plans where session_id = $session
