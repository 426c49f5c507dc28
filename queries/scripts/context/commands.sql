-- One row per command for llms.txt: for each operation, up to four that most sessions ran, each in its usual folder.
with usual as (
    from working_commands
    where ($project is null or project = $project) and (operation != 'run' or session_count > 1)
    qualify row_number() over (partition by command_line order by session_count desc, success_count desc, folder, project) = 1
)

select operation, folder, command_line, success_count, last_worked_at
from usual
qualify
    row_number() over (partition by operation order by session_count desc, success_count desc, command_line) <= 4
    and session_count * 8 > max(session_count) over (partition by operation)
order by
    list_position(['install', 'build', 'test', 'lint', 'format', 'run'], operation), session_count desc, success_count desc,
    command_line
