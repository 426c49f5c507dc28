-- One row per bead that sessions worked on, and whether they left it open.
-- The ledger knows this too, but takes far longer to plan.
-- internal
with histories as (
    select session_id, bead, ts, seq, position, event from bead_seen where event != 'viewed'
    union all by name
    select session_id, bead, ts, title from bead_details
)

select
    project,
    bead as id,
    arg_max(h.title, (ts, h.title)) as title,
    max(ts) filter (event is not null) as last_active_at,
    arg_max(event, (ts, seq, position)) filter (event in ('created', 'claimed', 'reopened', 'closed')) != 'closed' as is_open
from histories as h
join sessions using (session_id)
group by project, bead
having is_open is not null
