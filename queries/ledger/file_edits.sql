-- One successful change of a file, with the request that led to it and the ledger entry that it belongs to. `path` is
-- relative to the repository, in whichever worktree the change was made.
select
    spans.project,
    edits.path,
    actions.path as full_path,
    edits.is_created,
    actions.action_id,
    actions.kind,
    actions.input,
    edits.session_id,
    edits.seq,
    edits.ts,
    actions.task_id,
    tasks.text as prompt,
    spans.id as entry_id
from work_edits as edits
join actions on actions.action_id = edits.action
join ledger_spans as spans on spans.session_id = edits.session_id and edits.seq between from_seq and to_seq
left join tasks on tasks.task_id = actions.task_id
