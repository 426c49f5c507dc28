-- One row per way to test, build, lint or format in a folder of a project that is proven to have worked there.
-- Runs that differ only in their arguments are one way, and the shortest that worked stands for it.
with test_results as (
    select action, bool_and(result = 'pass') as has_passed from test_run group by action
),

runs as (
    select
        project, action, operation, text, command.session_id, actions.ts,
        case
            when command.cwd in (root, worktree) then ''
            when starts_with(command.cwd, root || '/') then command.cwd[length(root) + 2:]
            when starts_with(command.cwd, worktree || '/') then command.cwd[length(worktree) + 2:]
        end as inside,
        left(text, strpos(text, program) - 1) || name as way
    from command
    join actions on action_id = action
    join sessions on sessions.session_id = command.session_id
    left join test_results using (action)
    where
        operation in ('test', 'build', 'lint', 'format')
        and host is null
        and case when operation = 'test' then has_passed else outcome = 'ok' and not is_masked end
        -- What needs a secret, a variable or a scratch file of its session cannot be run again as it stands.
        and not regexp_matches(text, '\[redacted:|[$\n]|/tmp/|--(help|version)\b')
)

select
    project,
    operation,
    coalesce(nullif(regexp_replace(inside, '^(\.claude/|\.)worktrees/[^/]+/?', ''), ''), '.') as folder,
    arg_min(text, (length(text), text)) as command_line,
    count(distinct action) as success_count,
    count(distinct session_id) as session_count,
    max(ts) as last_worked_at
from runs
where inside is not null
group by project, operation, folder, way
