-- The 10 latest pieces of work, without sessions that changed nothing.
select id, kind, title, status, verification, last_active_at from ledger
where ($project is null or project = $project) and not is_epic
    and (kind <> 'session' or len(files_changed) + len(commits) > 0)
order by last_active_at desc nulls last, id limit 10
