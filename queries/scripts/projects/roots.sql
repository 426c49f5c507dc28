-- One row per project and root folder. Checkouts that were added come first, then the most recently used. The root is
-- null for a teammate's sessions.
select project, root
from (
    select project, root, ended_at from sessions
    union all
    select project, root, 'infinity' from repositories where is_added
)
where $project is null or project = $project
group by all order by max(ended_at) desc, root
