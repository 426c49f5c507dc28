-- One row per statement that is heavy enough and no discarded theory. The wordings of one insight share a `first_wording`.
-- internal
with weighed as materialized (
    from statement_weights
),

pairs as (
    select number, unnest(alike, recursive := true) from weighed
),

-- An earlier diagnosis that the episode's last diagnosis does not repeat was only a theory, and is dropped.
concluded as materialized (
    with last_diagnoses as (select episode, arg_max(number, seq * 1000 + total) as other, max(seq) as said_at from weighed where is_diagnosis group by episode)
    select weighed.*
    from weighed
    left join last_diagnoses using (episode)
    where total >= 13 and not (is_diagnosis and seq < said_at and (number, other) not in (select (number, other) from pairs))
),

-- An agent tells one insight in different words in its commentary, its commit and its summary. These are grouped under
-- a leader: a wording that is heavier than all that resemble it. A second round does the same for the wordings that are
-- still without a leader.
rivals as materialized (
    select number, other, (total, other) as strength
    from (select number, other from pairs where is_wording union all select number, number from concluded)
    join (select number as other, total from concluded) using (other)
),

led as materialized (
    select number, arg_max(other, strength) as leader
    from rivals
    where other in (select number from rivals group by number having arg_max(other, strength) = number)
    group by number
),

leaders as (
    from led
    union all
    select number, arg_max(other, strength) from rivals anti join led using (number) where other not in (select number from led) group by number
)

select
    *,
    first(claim_id) over (partition by leader order by number) as first_wording,
    -- Only the heaviest explanation of an episode's failure counts. The others are asides.
    has_failure and origin = 'agent' and (is_diagnosis or mend is not null)
    and first(leader) over (partition by episode order by total desc, number desc) <> leader as is_aside
from concluded
join leaders using (number)
