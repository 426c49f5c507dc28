-- One row per finished epic. It is finished if its own entry or bead is closed. An epic with neither is finished if it
-- holds several pieces of work and none of them is open.
with entries as materialized (
    from local_ledger where $project::text is null or project = $project
),

epics as (
    select
        project,
        epic_id as id,
        max(last_active_at) as ended_at,
        list_sort(list_distinct(flatten(list(sessions)))) as sessions,
        list((entries.id, status, title, approach_taken, key_decisions) order by started_at, entries.id) as members,
        count(*) > 1 and bool_and(status <> 'open') as is_over
    from entries
    where epic_id is not null
    group by project, epic_id
)

select epics.*, coalesce(beads.title, own.title) as title, beads.description
from epics
left join entries as own using (project, id)
left join beads using (project, id)
where (own.status = 'done' or beads.closed_at is not null or own.id is null and beads.id is null and is_over)
    and len(epics.sessions) > 0
    and ($since::timestamp is null or ended_at >= $since)
    and (len($sessions::text[]) = 0 or list_has_any(epics.sessions, $sessions))
