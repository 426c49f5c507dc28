-- The 20 entries that a newcomer needs most: a person's own first, then those that most sessions found.
select type, content from knowledge
where ($project is null or project is null or project = $project) and status = 'active'
order by source = 'user' desc, session_count desc, type = 'learned', confidence desc, confirmed_at desc nulls last,
    key
limit 20
