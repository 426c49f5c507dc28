-- One row: the span of the history, and what was derived from it.
select
    min(started_at) as first_at,
    max(ended_at) as last_at,
    (select count(*) from ledger where not is_epic) as work,
    (select count(*) from knowledge where status = 'active') as entries,
    (select count(*) from fixes) as fixes,
    (select sum(cost_usd) from usage) as cost_usd
from sessions
