-- One row per requirement with claims: its class by the rules, and the ranks of the evidence that it rests on. To be
-- sure, "implemented" needs every claim to hold, and any other class needs a claim that failed.
-- internal
with claims as (
    select *,
        -- A claim leaves a doubt if it is open or barely held. A minor claim whose words nearly match leaves none.
        result = 'open' and not (state = 'close' and weight < 0.5) or (result = 'held' and confidence < 0.6)
            as is_doubt,
        result = 'held' and kind != 'home' and (state != 'existing' or starts_with(kind, 'no ')) as is_proof
    from drift_claims
    -- If a later session or the repository met one of its claims, a requirement's claims on words, code and kinds of
    -- file are dropped: those were looked for only in the plan's own session.
    qualify kind not in ('words', 'code', 'sketch', 'role')
        or not bool_or(result = 'held' and (state in ('absent', 'replaced') or state = 'existing' and starts_with(kind, 'no ')))
            over (partition by spec_path, line)
),

summed as (
    select spec_path, line,
        first(claims order by confidence desc, kind = 'words', state != 'replaced', position) filter (result = 'failed') as failure,
        first(claims order by kind = 'words', position) filter (is_doubt) as doubt,
        first(claims order by kind = 'words', position) filter (is_proof) as proof,
        bool_or(is_proof or (result = 'held' and confidence < 0.6) or (state in ('close', 'similar', 'existing', 'unused') and kind != 'choice')) as has_work
    from claims
    group by all
),

pieces as (
    select spec_path, line, min(rank) filter (kind = 'explanation') as explanation,
        list(rank order by rank) filter (kind != 'explanation') as ranks
    from drift_evidence
    group by all
)

select spec_path, line,
    case
        when failure is not null and explanation is not null then 'diverged_documented'
        when failure.state = 'replaced' then 'diverged_undocumented'
        when failure is not null or not has_work then 'not_implemented'
        else 'implemented_as_specified'
    end as status,
    case
        when failure is not null then failure.confidence
        when doubt is null and proof is not null then proof.confidence
        else 0.5
    end as confidence,
    coalesce(failure.says, doubt.says, proof.says, 'What it names was there already.') as reason,
    case
        when failure is null then ranks[:3]
        else list_filter([coalesce(failure.rank, ranks[1]), explanation], lambda rank: rank is not null)
    end as cited
from summed
left join pieces using (spec_path, line)
