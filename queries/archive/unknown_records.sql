-- One row per client version and type of record, block or usage iteration that the reader does not know.
with counts as (
    select unnest(map_entries((state -> 'unknown')::map(varchar, bigint)), recursive := true)
    from archived.sources
    where harness is not null
)
select split_part(key, ' ', 1) as version, key[position(' ' in key) + 1:] as type, sum(value)::bigint as records
from counts
group by all
