-- One of the three commands that worked most often for an operation.
select operation, folder, command_line, success_count, last_worked_at from working_commands
where $project is null or project = $project
qualify row_number() over (partition by operation order by success_count desc, command_line, folder, project) <= 3
order by list_position(['test', 'build', 'lint', 'format'], operation), success_count desc, command_line, folder
