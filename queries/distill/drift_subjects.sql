-- One row per spec or plan, with the sessions that worked on it. `subject` is the hash under which a model's verdicts
-- on it are kept. It changes with the requirements, the work and the cited code, but not when the spec is moved.
-- internal
with written as (
    select
        spec_path, any_value(project) as project, any_value(session_id) as own_session,
        if(own_session is null, string_agg(line || ' ' || requirement, chr(10) order by line), spec_path) as wording
    from drift_requirements
    where is_in_scope
    group by spec_path
),

cited as (
    select
        spec_path, list(distinct session_id) as sessions,
        string_agg(text, '' order by line, rank) filter (kind = 'checkout') as code
    from drift_evidence
    group by spec_path
),

worked as (
    select
        spec_path, project, own_session, wording, code,
        unnest(list_distinct([own_session] || coalesce(sessions, [])) || [null]) as session_id
    from written
    left join cited using (spec_path)
)

select
    spec_path,
    worked.project,
    any_value(own_session) as own_session,
    coalesce(list(session_id order by ended_at desc, session_id) filter (session_id is not null), []) as sessions,
    max(ended_at) as ended_at,
    md5(concat(any_value(wording), max(ended_at || session_id), any_value(code))) as subject
from worked
left join local_sessions using (session_id)
group by spec_path, worked.project
