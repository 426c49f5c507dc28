-- Marks all but the best of the rows that share an id, in one table of teammates' rows. Needs claims.sql.
create or replace temp table repeats as
with shared as (
    select {key} from teammates.{table} group by {key} having count(*) > 1
)

select copies.rowid as place
from teammates.{table} as copies
semi join shared using ({key})
left join teammates_claims using (bundle_id, session_id)
qualify row_number() over (partition by {key} order by {first}claim) > 1;

update teammates.{table} set is_repeat = not is_repeat where is_repeat <> (rowid in (from repeats));

drop table repeats;
