-- One active knowledge entry that was first found in the period, the best first. Investigations come last: a command
-- that failed and then passed is useful to an agent, but seldom news to a person.
select project, key, type, content
from knowledge
where status = 'active' and ($project is null or project is null or project = $project)
    and ts >= $since and ($until is null or ts < $until)
order by type = 'investigation', confidence desc, session_count desc, ts desc, key
limit $limit
