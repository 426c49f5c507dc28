-- One text that holds every needle, those with the whole phrase first.
select * exclude (lowered), contains(lowered, $phrase) as has_phrase
from (select *, folded(text) as lowered from {source} where $project is null or project = $project)
where {holds_every_needle}
order by has_phrase desc, ts desc, message_id
limit $most
