-- One root of a project, the last used first.
select root from sessions where project = $project and root is not null
group by root order by max(ended_at) desc, root
