-- One commit that belongs to no entry, newest first.
select project, hash, message, ts as timestamp, files from commits
where entry_id is null and ($project is null or project = $project)
    and ($since is null or ts >= $since) and ($until is null or ts < $until)
order by ts desc, hash
