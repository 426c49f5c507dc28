-- One of this store's own entries with a status, oldest first.
select {columns} from local_knowledge
where status = $status and ($project is null or project is null or project = $project)
order by ts, key
