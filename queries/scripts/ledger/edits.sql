-- One edit of a file, newest first. A file that is not on this disk is known by the end of its path.
select * from file_edits
where full_path in ($given, $real)
    or (project = $project or $project is null)
        and (path = $relative or $is_loose and ends_with(path, '/' || $relative))
order by ts desc, seq desc
