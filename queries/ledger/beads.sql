-- One bead that a project's transcripts, commits or .beads/issues.jsonl name, worked on or not. Where the file
-- and the transcripts differ, the later wins. `closed_at` and `close_reason` are the file's, and `is_reopened` says
-- that the file has the bead open after a session closed it.
with mentions as (
    select session_id, bead, title, type, parent, description, acceptance_criteria, spec_path, ts from bead_details
    union all by name
    select session_id, bead from bead_seen where event <> 'viewed'
    union all by name
    select session_id, task as bead from commit_seen where task is not null
),

last_states as (
    select
        project,
        bead,
        arg_max(event, (seen.ts, seen.seq, position)) as event,
        max(coalesce(actions.ended_at, seen.ts)) as ts
    from bead_seen as seen
    join actions on action_id = action
    join local_sessions as sessions on sessions.session_id = seen.session_id
    where event in ('claimed', 'closed', 'reopened', 'failed')
    group by all
),

-- bd does not keep the file current unless it is told to.
exported as (
    select
        file.* exclude (closed_at, close_reason, updated_at),
        coalesce(updated_at, '-infinity') as ts,
        true as is_exported,
        coalesce(state.event <> 'closed' and state.ts > updated_at, false) as is_outdated,
        case when not is_outdated then closed_at end as closed_at,
        case when not is_outdated then close_reason end as close_reason,
        state.event = 'closed' and file.closed_at is null and updated_at > state.ts as is_reopened
    from archived.beads as file
    left join last_states as state using (project, bead)
),

sources as (
    select sessions.project, mentions.* exclude (session_id) from mentions join local_sessions as sessions using (session_id)
    union all by name
    select project, task as bead from archived.commits where task is not null
    union all by name
    select * from exported
),

merged as (
    select
        project,
        bead as id,
        arg_max(title, (ts, title)) as title,
        arg_max(type, (ts, type)) as type,
        arg_max(parent, (ts, parent)) as parent,
        arg_min(description, (is_exported is not null, ts, description)) as description,
        arg_max(acceptance_criteria, (ts, acceptance_criteria)) as acceptance_criteria,
        arg_max(spec_path, (ts, spec_path)) as spec_path,
        max(closed_at) as closed_at,
        max(close_reason) as close_reason,
        coalesce(bool_or(is_reopened), false) as is_reopened
    from sources
    group by all
)

select
    * exclude (parent, is_reopened),
    regexp_replace(coalesce(parent, nullif(regexp_extract(id, '^(.+)\.\d+$', 1), '')), '(\.\d+)+$', '') as epic_id,
    is_reopened
from merged
