-- One row per folder of a project and command that is proven to have worked there, to install, test, build, lint,
-- format or run a script. Runs that differ only in their arguments share a row, which shows the shortest that worked.
with test_results as (
    select action, bool_and(result = 'pass') as has_passed from test_run group by action
),

runs as (
    from placed_commands
    left join test_results using (action)
    where
        host is null and folder is not null
        and case operation
            when 'test' then has_passed
            else outcome = 'ok' and (not is_masked or (operation in ('build', 'lint') and action in (select action from clean_check)))
        end
        and case operation
            when 'install' then action not in (select action from installed_package)
            when 'run' then contains(name, ' ')
            else true
        end
        -- A command that needs a secret, a variable or a path of one machine cannot be run by others as it stands.
        and not regexp_matches(text, '\[redacted:|[$\n]|--(help|version)\b|worktrees/|(^|[\s="''])(~|\w:[/\\]|/(tmp|var|private|home|Users|root|mnt)/)')
        and not contains(text, root || '/')
)

select
    project,
    operation,
    folder,
    arg_min(text, (length(text), text)) as command_line,
    count(distinct action) as success_count,
    count(distinct session_id) as session_count,
    max(ts) as last_worked_at
from runs
group by project, operation, folder, way
