-- The one project that this store has for a remote.
select remote, min(project) from archived.folders join derived.sessions using (cwd)
where remote is not null group by remote having count(distinct project) = 1
