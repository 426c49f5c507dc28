-- One row per claim and an earlier one that it repeats (`is_reversal` false) or reverses (true).
-- Comparing every pair would take too long. So each claim is hashed into a few buckets, and is compared only with the
-- first claim of each bucket and with the three just before it.
-- kept: project
-- internal
with hashed as (
    select
        claim_id, evidence_id, rule = 'review' as is_past, claims.project, type, topic, stance, edit_of, restated, repeats, overturns, is_negative, sequence, names,
        is_declared or source = 'user' as is_deliberate,
        session_id, basis = 'distilled' as is_distilled, is_declared,
        row_number() over (order by basis = 'distilled', ts, session_id, seq, claim_id) as position,
        hash(text) as wording,
        list_sort(list_distinct(list_transform(sequence, lambda term: hash(term)))) as terms,
        list_sort(list_distinct(list_transform(head, lambda term: hash(term)))) as head,
        if(chosen is null, null, hash(chosen)) as chosen,
        if(dropped is null, null, hash(dropped)) as dropped
    from claims
    left join claim_terms using (claim_id)
),

profiles as materialized (
    select *, list_filter(head, lambda term: term is distinct from chosen and term is distinct from dropped) as purpose
    from hashed
),

-- Similar claims nearly always share two of their five lowest term hashes.
buckets as (
    select
        project,
        position,
        unnest(case
            when topic is not null then [hash(topic), hash(topic, stance)]
            else list_concat(
                [wording, hash(terms, is_negative), hash(head), hash(purpose, type)],
                flatten(list_transform(terms[:4], lambda term, i: list_transform(terms[i + 1:5], lambda other: hash(term, other))))
            )
        end) as bucket
    from profiles
),

neighbours as (
    select
        position,
        unnest([first(position) over w, lag(position) over w, lag(position, 2) over w, lag(position, 3) over w]) as earlier
    from buckets
    window w as (partition by project, bucket order by position)
),

droppers as (
    select project, position, dropped
    from profiles
    where dropped is not null
    qualify row_number() over (partition by project, dropped order by position desc) <= 20
),

pairs as (
    select position, earlier from neighbours where earlier < position
    union
    select d.position, e.position
    from droppers as d
    join (select project, position, unnest(head) as term from profiles where type in ('decision', 'pattern')) as e
        on e.project is not distinct from d.project and e.term = d.dropped and e.position < d.position
),

compared as materialized (
    select
        n.project,
        n.claim_id,
        n.edit_of,
        e.claim_id as earlier_id,
        e.position as earlier_position,
        n.wording = e.wording as is_same,
        coalesce(case
            when n.topic is not null then n.type = 'decision' and n.topic = e.topic and n.stance != e.stance
            -- "X is safe", then "X is not safe".
            when n.is_negative != e.is_negative and n.head = e.head then len(n.head) >= 2 or n.chosen = e.chosen
            when e.is_negative or e.type not in ('decision', 'pattern') or n.dropped = e.dropped then false
            -- "Use X for P", then "Y instead of X for P". In passing, agents also describe bugs in these words.
            when n.type in ('decision', 'pattern') and e.chosen = n.dropped
                or n.is_deliberate and e.is_deliberate and list_contains(e.head, n.dropped) then
                len(list_filter(e.purpose, lambda term: term != n.dropped and list_contains(n.terms, term)))
                >= 0.6 * len(list_filter(e.purpose, lambda term: term != n.dropped))
            -- "Use X for P", then "Use Y for P".
            else
                n.type = 'decision' and e.type = 'decision' and not n.is_negative
                and n.chosen != e.chosen and n.purpose = e.purpose and len(n.purpose) >= 2
        end, false) as is_reversal,
        case
            when n.topic is not null or e.topic is not null then n.topic = e.topic and n.stance = e.stance
            when n.wording = e.wording then true
            when n.is_negative != e.is_negative then false
            when not (list_has_all(n.names, e.names) or list_has_all(e.names, n.names)) then false
            -- The same sentence with a word or two exchanged says something else: staging, or production.
            when
                len(n.sequence) = len(e.sequence)
                and len(list_filter(n.sequence, lambda term, i: term != e.sequence[i])) between 1 and 2
                then false
            -- Two thirds of all their terms are shared, or a claim of some length is half or more of the other.
            when list_unique(n.terms || e.terms) * 1.65 <= len(n.terms) + len(e.terms) then true
            else
                least(len(n.terms), len(e.terms)) >= greatest(5, len(n.terms) / 2, len(e.terms) / 2)
                and (list_has_all(n.terms, e.terms) or list_has_all(e.terms, n.terms))
        end as is_repeat,
        -- A model says itself which findings of the session its item repeats (see `told`), so similar words do not link
        -- them.
        n.is_distilled and not e.is_distilled and not e.is_declared and n.session_id = e.session_id
            and e.claim_id not in (select claim_id from added.knowledge_reviews) as is_told
    from pairs as p
    join profiles as n using (position)
    join profiles as e on e.position = p.earlier
),

restatements as (
    select n.project, n.claim_id, e.claim_id as earlier_id, e.position as earlier_position
    from (select project, claim_id, position, unnest(restated) as earlier_id from profiles) as n
    join profiles as e on e.claim_id = n.earlier_id and e.position < n.position
    where n.claim_id not in (select claim_id from compared where is_reversal)
),

-- The rules no longer find some claims that were reviewed or keyed. Each joins the claim that they now find in the same
-- message, if the two share most of their words.
recut as (
    select n.project, n.claim_id, e.claim_id as earlier_id, -2 as earlier_position
    from profiles as n
    join profiles as e on e.evidence_id = n.evidence_id and e.position < n.position and not e.is_past
    where n.is_past and len(list_intersect(n.terms, e.terms)) >= 0.7 * least(len(n.terms), len(e.terms))
),

-- The links that a model stated. It reads the newest session first, so the claim that it names may be the later one.
told as (
    select
        n.project,
        if(e.position < n.position, n.claim_id, e.claim_id) as claim_id,
        if(e.position < n.position, e.claim_id, n.claim_id) as earlier_id,
        least(e.position, n.position) as earlier_position,
        list_contains(n.overturns, e.claim_id) is true as is_reversal
    from (select project, claim_id, position, overturns, unnest(list_concat(repeats, overturns)) as other_id from profiles) as n
    join profiles as e on e.claim_id = n.other_id and e.position <> n.position and e.project is not distinct from n.project
)

select project, claim_id, earlier_id, true as is_reversal from compared where is_reversal
union
select project, claim_id, earlier_id, true from told where is_reversal
union all
select project, claim_id, arg_min(earlier_id, (earlier_position, earlier_id)), false
from (
    -- A claim repeats only one other. One with the same wording is preferred, so that no two entries say exactly the
    -- same.
    select project, claim_id, earlier_id, if(is_same, -1, earlier_position) as earlier_position
    from compared
    where is_repeat and not is_reversal and edit_of is null and is_told is not true
    union all
    from recut
    union all
    from restatements
    union all
    select * exclude (is_reversal) from told where not is_reversal
)
group by project, claim_id
union all
select project, claim_id, edit_of, false from profiles where edit_of is not null
