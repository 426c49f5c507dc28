-- One row per piece of a transcript that could not be read as it stood. `line` is null where it is the whole file.
select path as file, line::bigint as line, kind, detail
from archived.issues join archived.sources using (source_id)
union all
select file, line, 'unparsed_command', reason from unparsed_call
