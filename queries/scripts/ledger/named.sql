-- One entry that a given id, branch, pull request or ticket may mean. `fit` says how it matches, and only the closest
-- kind of match is kept. If one pull request brought in several entries, the branch's entry is taken, else the largest.
with fitting as (
    select
        *,
        case
            when id = $id then 'id'
            when upper($id) = ticket then 'ticket'
            when list_contains(branches, $id) and kind <> 'bead' then 'branch'
            when (kind = 'session' or list_contains(sessions, id)) and starts_with(id, $id)
                or len(list_filter(pull_requests, lambda url: url = $id or ends_with(url, '/' || $number))) > 0 then 'name'
            when pull_request_number::text = $number
                or contains($id, project || '/') and ends_with($id, '/' || pull_request_number) then 'number'
        end as fit,
        list_position(['id', 'branch', 'name', 'number', 'ticket'], fit) as distance
    from ledger
)

from fitting
where fit is not null
qualify distance = min(distance) over () and (
    fit <> 'number' or row_number() over (partition by project, fit order by kind = 'session', tokens_total desc, id) = 1
)
order by project, started_at, id
