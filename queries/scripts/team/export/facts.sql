-- One row per fact to send. Without text, only the predicates named here are sent, since their arguments are ids, names
-- and paths. A new predicate, or a user's own, is not sent until it is added here.
select facts.*, project
from local_facts as facts
join local_sessions using (session_id)
where ($project is null or project = $project) and ($with_text or predicate in (
    'accessed_file', 'bead_event', 'connects_to_host', 'created_file', 'denied_action', 'edit_churn', 'edited_file',
    'in_task', 'installed_package', 'interrupted', 'made_commit', 'next_action', 'operation_type', 'pull_request',
    'pushed', 'requested_in_session', 'started_subagent', 'targets_system', 'task_pattern', 'test_run', 'untested_edit',
    'used_tool'
))
order by project, session_id, predicate, ts, fact_id
