-- One proven fix of a project, the latest first. Fixes that only silenced a check come last.
select f.*, coalesce(s.cwd, '') as folder from fixes as f join sessions as s using (session_id)
where $project is null or f.project = $project order by is_silenced, ts desc, failure_id, signature
