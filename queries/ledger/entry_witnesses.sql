-- One witness of a ledger entry: a source that describes it, such as a pull request, plan or commit. It gives some of a
-- title, an approach, decisions and lessons. For each of these, the witness with the lowest rank is used. `source` is
-- the message, call or commit that says it.
-- internal
with accounts as (
    select spans.project, spans.id, account.* exclude (session_id, seq), (started_at, seq) as turn
    from account
    join ledger_spans as spans on spans.session_id = account.session_id and seq between from_seq and to_seq
    join local_sessions as sessions on sessions.session_id = account.session_id
    where witness <> 'branch' or kind <> 'session'
),

summed as (
    select *, sum(weight) over (partition by project, id, witness) as witness_weight from accounts
),

-- The merge of the entry's own branch gets a `share` and a `part` of at least 0.3, so that it is used when nothing fits
-- better.
merges as (
    select * replace (greatest(share, if(is_own, 0.3, 0)) as share, greatest(part, if(is_own, 0.3, 0)) as part)
    from entry_merges
),

made as (
    select project, id, action as source, max(part) as part
    from commit_makers join entry_commits using (project, hash)
    group by all
),

-- `share` is how much of the entry's edits a witness describes. `part` is how much of the work that it describes is
-- this entry's.
weighed as (
    select
        summed.* exclude (weight, witness_weight),
        case
            when witness in ('pull_request', 'branch') then coalesce(merged.share, 1)
            else coalesce(weight / nullif(max(witness_weight) over (partition by project, id), 0), 1)
        end as share,
        if(is_spread, 0.4, coalesce(made.part, if(witness = 'branch', merged.part, null), 1)) as part
    from summed
    left join made using (project, id, source)
    left join (from merges where is_own) as merged using (project, id)
    union all by name
    select project, id, 'commit' as witness, hash as source, share, part, commit_account.* exclude (project, hash)
    from entry_commits join commit_account using (project, hash)
    union all by name
    select
        project, id, if(pr is null, 'commit', 'pull_request') as witness, hash as source, share,
        part, not is_own and part < 0.9 as is_borrowed, commit_account.* exclude (project, hash)
    from merges join commit_account using (project, hash)
),

-- Lower is better. The rank adds up the kind of witness, the grade of its text, and a `misfit` for a witness that
-- describes mostly other work, or only a little of this work.
ranked as (
    select
        * exclude (title_grade, approach_grade, is_spread, is_borrowed, part),
        if(least(share, part) >= 0.5, 0, 4 + 20 * (0.5 - least(share, part))) + if(least(share, part) < 0.1, 6, 0)
            + if(is_borrowed, 2.5, 0) as misfit,
        list_position(['pull_request', 'plan', 'commit', 'session', 'branch', 'request', 'summary'], witness)
            + [30, 8, 1][title_grade + 1] + misfit as title_rank,
        list_position(['pull_request', 'commit', 'plan', 'summary'], witness) / 2
            + [30, 6, 1.5][approach_grade + 1] + misfit + 4 * (1 - least(share, part)) + if(is_spread, 20, 0) as approach_rank
    from weighed
)

from ranked
union all by name
select project, id, 'bead' as witness, id as source, title, 1 as title_rank, close_reason as approach, 1.5 as approach_rank
from beads
union all by name
select project, id, 'bead' as witness, id as source, summary as approach, 1 as approach_rank from entry_tracking
union all by name
select *, 'knowledge' as witness, 1 as title_rank from entry_knowledge
union all by name
-- A bead keeps the title that it was given.
select
    project, id, 'model' as witness, model as source, left(fields ->> 'title', 120) as title, 1.1 as title_rank,
    left(fields ->> 'approach_taken', 1000) as approach, 0 as approach_rank
from model_summaries
where kind = 'ledger'
