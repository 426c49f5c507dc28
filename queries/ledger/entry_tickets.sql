-- One ledger entry with its ticket: the one that its branch names, else its pull request, commits, plan or request. If
-- one of these names several, the ticket whose number is in the branch's name is preferred.
-- internal
with named as (
    select project, id, seen.* exclude (session_id)
    from ticket_seen as seen
    join ledger_spans using (session_id)
    where seq between from_seq and to_seq
    union all by name
    select project, id, witness, ticket, tracker, is_sure
    from (
        select project, id, hash, 'commit' as witness from entry_commits where share >= if(part >= 0.3, 0.05, 0.5)
        union all
        select project, id, hash, 'pull_request' from entry_merges where is_own or part >= 0.3
    )
    join commit_ticket using (project, hash)
),

-- A word and a number in a branch's name are a ticket if the project writes such tickets elsewhere.
trackers as (
    select distinct project, tracker from named where is_sure or witness <> 'branch'
),

counted as (
    select
        project, id, ticket, count(*) as mentions, min(seq) as seq,
        min(list_position(['branch', 'pull_request', 'commit', 'plan', 'request'], witness)) as rank
    from named
    semi join trackers using (project, tracker)
    anti join (select project, upper(id) as ticket from beads) using (project, ticket)
    anti join (select project, '#' || number as ticket from entry_pull_requests) using (project, ticket)
    anti join (select project, '#' || pr as ticket from repo_commits) using (project, ticket)
    group by all
)

select
    project,
    id,
    arg_min(
        ticket,
        (rank, not list_contains(regexp_extract_all(id, '\d{2,}'), regexp_extract(ticket, '\d+$')), -mentions, seq, ticket)
    ) as ticket
from counted
group by all
