-- One row per file, with how often sessions read and changed it.
select path, sum(read_count), sum(change_count), sum(session_count) from file_activity
where $project is null or project = $project group by path
