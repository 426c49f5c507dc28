-- Drops the rows that are met again when a file is read from its start. Needs renamed.sql.
delete from archived.{table} as old using ({new_rows}) as new
where old.source_id = new.source_id and old.generation < new.generation and {same}
    and (old.session_id = new.session_id or old.source_id in (from renamed))
