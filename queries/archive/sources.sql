-- One row per transcript file ever read. One that is waiting ends in half a line; one that is missing is gone from disk.
select path as file, position as bytes_read, (state ->> 'line')::bigint as lines, is_waiting, is_missing
from archived.sources
