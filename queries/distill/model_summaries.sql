-- One row per ledger entry or epic (`kind`) that a model has summed up, with the `fields` of the latest answer that
-- passed the checks.
-- internal
select distinct on (kind, sessions.project, subject)
    kind, sessions.project, subject as id, model, answered_at, items -> 0 -> 'fields' as fields
from added.answers
join local_sessions as sessions on sessions.session_id = answers.sessions[1]
where kind in ('ledger', 'epic') and (items -> 0) is not null and coalesce(items -> 0 ->> 'void', items -> 0 ->> 'doubt') is null
order by kind, sessions.project, subject, answers.version desc, answered_at desc, request_id
