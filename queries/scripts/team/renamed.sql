-- One row per remote whose sessions all belong to one project here, with that project.
select remote, min(project) from archived.folders join derived.sessions using (cwd)
where remote is not null group by remote having count(distinct project) = 1
