-- One row per claim and an earlier one that it repeats (`is_reversal` false) or reverses (true).
-- Claims are never compared all with all: each falls into a few buckets, and meets only the first of a bucket
-- and the three before it there.
-- kept: project
-- internal
with spelled as (
    select
        claim_id,
        project,
        type,
        topic,
        stance,
        edit_of,
        restated,
        is_declared or source = 'user' as is_deliberate,
        row_number() over (order by ts, session_id, seq, claim_id) as position,
        -- An opening "No," answers the agent, and negates nothing that follows.
        regexp_replace(regexp_replace(
            replace(replace(replace(lower(if(topic is null, content, '')), '`', ''), '*', ''), '’', ''''),
            'can''t|cannot|won''t|n''t\b', ' not', 'g'
        ), '^(no(pe)?[,.!:]+\s+)+', '') as text
    from claims
),

-- The head is what a claim asserts, before its reason or consequence.
heads as (
    select *, left(text, 12) || split_part(
        regexp_replace(substr(text, 13), ';|: |\. | — | - |,? (because|since|so|as it|otherwise|which) ', chr(30)), chr(30), 1
    ) as head
    from spelled
),

clauses as materialized (
    select
        *,
        regexp_extract(
            text,
            '(?:instead of|rather than|, not|(?:not|never|no longer|stop|stopped) us(?:e|es|ing)'
            || '|(?:switch|mov|migrat)(?:e|ed|ing)?(?: away)? from|replac(?:e|ed|ing)) (?:using |the |an? )*(\S+)',
            1
        ) as dropped,
        regexp_extract(head, '\b(?:use|prefer|choo?se|(?:go|went) with|switch(?:ed)? to) (?:the |an? )*(\S+)', 1) as chosen,
        len(regexp_extract_all(replace(head, ', not ', ' '), '\b(?:not|no|never|avoid|stop using|disabled?)\b')) % 2 = 1 as is_negative
    from heads
),

parts as (
    select position, unnest([0, 1, 2, 3]) as part, unnest([text, head, dropped, chosen]) as text
    from clauses
    where topic is null
),

-- Dots and slashes inside a word belong to it, as in a file name.
words as materialized (
    select position, part, trim(word, './') as word, place
    from (
        select position, part, unnest(found) as word, unnest(range(len(found))) as place
        from (select position, part, regexp_split_to_array(text, '[\s!-\-:-@\[-^{-~—–“”…→]+') as found from parts where text != '')
    )
),

-- A name is a number or an identifier: claims that differ in names are about different things.
vocabulary as (
    select
        word,
        regexp_matches(word, '[\d_./]') as is_name,
        hash(case
            when is_name then word
            when word in ('need', 'needs', 'needed') then 'requir'
            when word in ('disable', 'disabled') then 'enabl'
            when length(word) > 3 then regexp_replace(word, '(ing|ed|es|ly|e|s)$', '')
            else word
        end) as term
    from (select distinct word from words)
    where word not in (
        '', 'a', 'an', 'the', 'this', 'that', 'these', 'those', 'it', 'its', 's', 'we', 'our', 'i', 'you', 'your', 'is',
        'are', 'was', 'were', 'be', 'been', 'has', 'have', 'had', 'do', 'does', 'did', 'can', 'will', 'must', 'should',
        'to', 'of', 'in', 'on', 'at', 'by', 'for', 'from', 'with', 'as', 'and', 'or', 'but', 'so', 'because', 'since',
        'which', 'when', 'if', 'then', 'also', 'just', 'really', 'actually', 'please', 'now', 'here', 'always', 'use',
        'uses', 'using', 'used', 'prefer', 'instead', 'rather', 'than', 'not', 'no', 'never', 'avoid', 'longer', 'anymore'
    )
),

term_lists as (
    select
        position,
        list(term order by place) filter (part = 0) as sequence,
        coalesce(list(term) filter (part = 0 and is_name), []) as names,
        min(term) filter (part = 2) as dropped,
        min(term) filter (part = 3) as chosen,
        list(term) filter (part = 1) as head
    from words
    join vocabulary using (word)
    group by position
),

profiles as materialized (
    select
        c.claim_id, c.project, c.type, c.topic, c.stance, c.edit_of, c.restated, c.is_deliberate, c.position, c.is_negative,
        t.sequence, t.names, t.dropped, t.chosen,
        list_sort(list_distinct(t.sequence)) as terms,
        list_sort(list_distinct(t.head)) as head,
        hash(c.text) as wording,
        list_sort(list_distinct(list_filter(t.head, lambda term: term is distinct from t.chosen and term is distinct from t.dropped))) as purpose
    from clauses as c
    left join term_lists as t using (position)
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
        end as is_repeat
    from pairs as p
    join profiles as n using (position)
    join profiles as e on e.position = p.earlier
),

restatements as (
    select n.project, n.claim_id, e.claim_id as earlier_id, e.position as earlier_position
    from (select project, claim_id, position, unnest(restated) as earlier_id from profiles) as n
    join profiles as e on e.claim_id = n.earlier_id and e.position < n.position
    where n.claim_id not in (select claim_id from compared where is_reversal)
)

select project, claim_id, earlier_id, true as is_reversal from compared where is_reversal
union all
select project, claim_id, arg_min(earlier_id, earlier_position), false
from (
    select project, claim_id, earlier_id, earlier_position from compared where is_repeat and not is_reversal and edit_of is null
    union all
    from restatements
)
group by project, claim_id
union all
select project, claim_id, edit_of, false from profiles where edit_of is not null
