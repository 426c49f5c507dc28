-- One row per stretch of a session, with the bead and the branch (either may be null) that `worked_on` gives it.
-- Facts may overlap, but these never do, so each response is counted once.
-- kept: session
-- internal
with cuts as (
    select distinct session, unnest([from_seq, least(to_seq, 2147483647) + 1]) as from_seq from worked_on
),

pieces as (
    select *, lead(from_seq) over (partition by session order by from_seq) - 1 as to_seq from cuts
)

select
    pieces.session as session_id,
    pieces.from_seq,
    pieces.to_seq,
    arg_max(name, (confidence, fact.from_seq, name)) filter (kind = 'bead') as bead,
    arg_max(name, (confidence, fact.from_seq, name)) filter (kind = 'branch') as branch
from pieces
join worked_on as fact on fact.session = pieces.session and pieces.from_seq between fact.from_seq and fact.to_seq
where pieces.to_seq is not null
group by all
