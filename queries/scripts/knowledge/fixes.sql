-- One proven fix of a project, real ones and the latest first.
select f.*, coalesce(s.cwd, '') as folder from fixes as f join sessions as s using (session_id)
where $project is null or f.project = $project order by is_silenced, ts desc, failure_id, signature
