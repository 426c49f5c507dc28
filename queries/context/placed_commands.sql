-- One row of `command`, with its session's project and its call's time and outcome. `folder` is where it ran, from the
-- top of the repository or of any of its worktrees: '.' at the top, and null outside. Commands with the same `way`
-- differ only in their arguments.
-- internal
with placed as (
    select
        command.*, project, root, actions.ts, outcome,
        -- A worktree is often named after its branch, and the branch's name may hold slashes.
        regexp_extract(command.cwd, '^.*worktrees/(?:.*/)?' || regexp_escape(parse_filename(actions.branch, 'forward_slash')) || '(?:/|$)') as named_top,
        case
            when named_top != '' and starts_with(command.cwd, root) then command.cwd[length(named_top) + 1:]
            when command.cwd in (root, worktree) then ''
            when starts_with(command.cwd, worktree || '/') then command.cwd[length(worktree) + 2:]
            when starts_with(command.cwd, root || '/') then command.cwd[length(root) + 2:]
        end as below_top
    from command
    join actions on action_id = action
    join sessions on sessions.session_id = command.session_id
)

select
    * exclude (named_top, below_top),
    regexp_replace(regexp_replace(below_top, '^(\.claude/|\.)worktrees/[^/]+/?', ''), '^$', '.') as folder,
    left(text, strpos(text, program) - 1) || name as way
from placed
