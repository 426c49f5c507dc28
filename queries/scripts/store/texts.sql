-- One column of a lasting table that may hold a secret, and whether it is read as JSON.
select schema_name, table_name, column_name, data_type <> 'VARCHAR'
from duckdb_columns() semi join duckdb_tables() using (table_oid)
where database_name = current_database() and schema_name in ('archived', 'added', 'teammates')
    and regexp_matches(data_type, 'VARCHAR|JSON') and table_name <> 'settings'
    and not regexp_matches(column_name, '(^|_)(id|key|stamp)$') and (table_name, column_name) <> ('sources', 'path')
