-- One lasting table, with its columns and those of them that hold text.
select schema_name, table_name, list(column_name), list(column_name) filter (data_type ~ 'VARCHAR.*|JSON')
from duckdb_columns() semi join duckdb_tables() using (table_oid)
where database_name = current_database() and schema_name in ('archived', 'added')
    and not regexp_matches(table_name, '^(stale|forgotten)_')
group by all order by all
