-- One row per answer of a person to the agent's question that settles something, as a decision.
-- kept: session
-- internal
with answers as (
    select
        m.session_id,
        m.message_id,
        m.seq,
        m.ts,
        trim(regexp_replace(m.question, '\s+', ' ', 'g')) as question,
        trim(regexp_replace(regexp_replace(m.text, '(?i)^option \w: |\s*\(recommended\)', '', 'g'), '\s+', ' ', 'g')) as answer,
        list_filter(json_extract(a.input, '$.questions[*]'), lambda q: (q ->> 'question') = m.question)[1] as asked,
        list_filter(json_extract(asked, '$.options[*]'), lambda o: (o ->> 'label') = m.text)[1] as chosen,
        trim(regexp_replace(chosen ->> 'description', '\s+', ' ', 'g')) as meaning
    from messages as m
    left join (select action_id, input from actions where kind = 'question') as a using (action_id)
    where m.author = 'human' and m.kind = 'answer' and m.question != '' and m.text != ''
),

-- What lowers an answer from 0.8. Under 0.7 it is a candidate, and under 0.4 it is dropped.
doubts (part, weight, reason, pattern) as (
    values
        ('answer', -1.0, 'asks back', '[?？]\W*$|^(what|why|how|which|can you|could you|explain|tell me)\b.*\?'),
        ('answer', -1.0, 'leaves it open',
            '\b(no (idea|clue|preference|opinion)|not sure|unsure|dunno|idk|(don.?t|do not) (know|care|mind)|up to you'
            || '|you (decide|choose|pick|tell me)|your (call|choice)|doesn.?t matter|(would|it) depends?|let me think)\b'
            || '|^(hm+|whatever|whichever|either( one| way)?( is fine| works)?$|maybe|perhaps|other$|n/a|none$)'),
        ('answer', -1.0, 'steers the session',
            '^(yes\W+|ok\W+|no\W+)?(just )?(skip|next|continue|proceed|go ahead|go on|done|cancel|abort|stop|wait|later'
            || '|not (now|yet)|retry|try again|do it|looks good|lgtm|approved?)\b'),
        ('answer', -1.0, 'holds for this once', '\b(this (time|once)|just once|right away|it now|today)\b'),
        ('question', -1.0, 'about the next step',
            '\b(proceed|continue|move (on )?to (the )?next|more questions|anything else|are we done|ready (to|for)'
            || '|(do|work on|tackle|start with|fix) (next|first|now)|(want|like) to (do|discuss|work on)|looks? (good|right|correct))\b'
            || '|\b((should|shall|can|may) i|(like|want) me to) (re-?)?(run|commit|push|start|open|generate|show|fix|try'
            || '|go|apply|delete|merge|deploy|review|check|look)\b|\bnow\?'),
        ('question', -0.2, 'about the agent''s own errand', '\bhow (should|shall|do) i\b|\bhow to handle\b|\bfailed\b'),
        ('question', -0.2, 'leans on the conversation',
            '\b(these|those|above|based on|this (one|file|todo|task|branch|pr|change|error|issue|plan|step)'
            || '|the (fix|pr|loop|plan|review|task|change))\b|\b(it|this|that|them)\?'),
        ('question', -0.2, 'names no subject',
            '^(\S+ ){0,1}\S+$|^(which|what) (\w+ )?(one|option|approach|direction|way)s?( \w+){0,4}\?$'),
        ('question', -0.2, 'not English, so not weighed', '^[^a-z]*$|[^\p{Latin}\PL].*[^\p{Latin}\PL]')
),

weighed as (
    select
        a.message_id,
        sum(d.weight) as penalty,
        list(d.reason order by d.reason) as reasons
    from answers as a
    join doubts as d on regexp_matches(lower(if(d.part = 'answer', a.answer, a.question)), d.pattern)
    group by a.message_id
)

select
    left(md5(message_id || question || answer), 16) as finding_id,
    session_id,
    message_id as evidence_id,
    seq,
    ts,
    'decision' as type,
    null::text as kind,
    concat_ws(
        ' ',
        if(regexp_matches(question, '[.?!？。):]$'), question, question || '?'),
        'Decided:',
        if(regexp_matches(answer, '[.!。]$'), answer, answer || '.'),
        if(regexp_matches(meaning, '[.!?。]$'), meaning, nullif(meaning, '') || '.')
    ) as content,
    'user' as source,
    'composed' as basis,
    round(0.8 + coalesce(penalty, 0), 2)::double as confidence,
    'answered-question' as rule,
    list_prepend('a person answered the agent''s question', coalesce(reasons, [])) as reasons,
    md5(lower(question)) as topic,
    md5(lower(answer)) as stance
from answers
left join weighed using (message_id)
where confidence >= 0.4
