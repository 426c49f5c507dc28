-- One project with one of its roots, the last used first. A teammate's session has no root.
select project, root from sessions where $project is null or project = $project
group by all order by max(ended_at) desc, root
