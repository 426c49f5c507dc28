-- One row per change between a failure and the pass that followed: an edit, or a command that installs, formats,
-- edits or starts a service. `was_edited_before`: the session had changed that file before the error first showed.
-- kept: session
-- only with: recoveries
-- internal
with failures as (
    select r.session_id, r.failure_id, r.failure_seq, r.pass_seq, min(r.first_seq) as first_seq, a.thread, a.output, a.command
    from recoveries as r
    join actions as a on a.action_id = r.failure_id
    group by all
),

changes as (
    select session_id, action_id, seq, thread, path, null as command, min(seq) over (partition by session_id, path) as first_edit_seq
    from actions
    where kind in ('edit', 'write') and outcome = 'ok' and path is not null
    union all
    select a.session_id, a.action_id, a.seq, a.thread, null, min(array_to_string([c.program] || c.args, ' ')), null
    from command as c
    join actions as a on a.action_id = c.action
    where
        a.outcome = 'ok'
        and (
            c.operation in ('install', 'format')
            or (c.operation = 'write' and c.program in ('sed', 'perl', 'chmod'))
            or (c.operation in ('container', 'process', 'database', 'deploy') and list_has_any(c.args[:4], ['up', 'start', 'restart', 'migrate']))
        )
    group by all
)

select
    f.session_id,
    f.failure_id,
    c.action_id,
    c.seq,
    c.path,
    left(c.command, 200) as command,
    coalesce(c.first_edit_seq < f.first_seq, false) as was_edited_before
from failures as f
join changes as c on c.session_id = f.session_id and c.seq > f.failure_seq and c.seq <= f.pass_seq
where
    (f.thread = 'main' or c.thread = f.thread)
    -- The command itself, run again, is no change.
    and (c.command is null or c.seq < f.pass_seq or not contains(f.command, c.command))
    -- Notes and plans get written along the way; they mend nothing unless the error is about them.
    and (c.path is null or not ends_with(c.path, '.md') or contains(f.output, parse_filename(c.path)))
-- With more changes than this, the error went away in the course of larger work, and no one change is its fix.
qualify count(*) over (partition by f.failure_id) <= 25
