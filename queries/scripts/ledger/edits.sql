-- One edit of a file, newest first. A file that is not on this disk is known by the end of its path.
select file_edits.* exclude (input), list((old_text, new_text)) as hunks
from file_edits join action_hunks using (action_id, session_id)
where full_path in ($given, $real)
    or (project = $project or $project is null)
        and (path = $relative or $is_loose and ends_with(path, '/' || $relative))
group by all
order by ts desc, seq desc
