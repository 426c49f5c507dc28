-- One row per piece of evidence with findings: the bead being worked on, and the files most edited in its task.
-- kept: session
-- internal
with evidence as (
    select distinct session_id, evidence_id, seq
    from (
        select session_id, evidence_id, seq from note_findings
        union all
        select session_id, evidence_id, seq from statement_findings
        union all
        select session_id, evidence_id, seq from correction_findings
        union all
        select session_id, evidence_id, seq from answer_findings
        union all
        select session_id, evidence_id, seq from fix_findings
    )
),

edits as (
    select a.task_id, substr(a.path, length(s.top) + 2) as path, count(*) as times
    from actions as a
    join (select session_id, coalesce(worktree, root) as top from sessions) as s using (session_id)
    where a.kind in ('edit', 'write') and a.outcome = 'ok' and starts_with(a.path, s.top || '/')
    group by all
),

task_files as (
    select task_id, list(path order by times desc, path)[:5] as paths
    from edits
    group by task_id
),

origins as (
    select message_id as evidence_id, task_id from messages
    union all
    select action_id, task_id from actions
)

select
    e.session_id,
    e.evidence_id,
    arg_max(b.bead, (b.from_seq, b.bead)) as bead,
    any_value(f.paths) as paths
from evidence as e
left join origins as o using (evidence_id)
left join task_files as f using (task_id)
left join bead_spans as b on b.session_id = e.session_id and e.seq between b.from_seq and coalesce(b.to_seq, e.seq)
group by e.session_id, e.evidence_id
