-- One row per table of `archived` and `added`, with all its columns and those that hold text.
select schema_name, table_name, list(column_name), list(column_name) filter (data_type ~ 'VARCHAR.*|JSON')
from duckdb_columns() semi join duckdb_tables() using (table_oid)
where database_name = current_database() and schema_name in ('archived', 'added')
    and not regexp_matches(table_name, '^(stale|forgotten)_')
group by all order by all
