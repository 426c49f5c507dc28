-- Which tools are used together?
-- One row per pair of tools that share a task; share is of the tasks that use either.
with uses as (
    select distinct task_id, tool from actions join sessions using (session_id)
    where task_id is not null and ($project is null or project = $project)
),

counted as (
    select task_id, tool, count(*) over (partition by tool) as tasks from uses
)

select
    one.tool,
    other.tool as other_tool,
    count(*) as tasks,
    round(count(*) / (one.tasks + other.tasks - count(*)), 2) as share
from counted as one
join counted as other on one.task_id = other.task_id and one.tool < other.tool
group by one.tool, other.tool, one.tasks, other.tasks
order by count(*) desc, one.tool, other_tool
