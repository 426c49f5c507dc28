-- One bead that a project's transcripts, commits or .beads/issues.jsonl name, worked on or not.
with mentions as (
    select session_id, bead, title, type, parent, description, acceptance_criteria, spec_path, ts from bead_details
    union all by name
    select session_id, bead from bead_seen where event <> 'viewed'
    union all by name
    select session_id, task as bead from commit_seen where task is not null
),

sources as (
    select sessions.project, mentions.* exclude (session_id) from mentions join local_sessions as sessions using (session_id)
    union all by name
    select project, task as bead from archived.commits where task is not null
    union all by name
    -- The file is the tracker's present state, so it counts as later than any transcript.
    select *, timestamp '9000-01-01' as ts from archived.beads
),

merged as (
    select
        project,
        bead as id,
        arg_max(title, (ts, title)) as title,
        arg_max(type, (ts, type)) as type,
        arg_max(parent, (ts, parent)) as parent,
        arg_min(description, (ts, description)) as description,
        arg_max(acceptance_criteria, (ts, acceptance_criteria)) as acceptance_criteria,
        arg_max(spec_path, (ts, spec_path)) as spec_path,
        max(closed_at) as closed_at,
        max(close_reason) as close_reason
    from sources
    group by all
)

select
    * exclude (parent),
    regexp_replace(coalesce(parent, nullif(regexp_extract(id, '^(.+)\.\d+$', 1), '')), '(\.\d+)+$', '') as epic_id
from merged
