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
weighed as (
    select
        *,
        list_filter([
            {'weight': -1.0, 'reason': 'asks back', 'holds': regexp_matches(said,
                '[?？]\W*$|^(what|why|how|which|can you|could you|explain|tell me)\b.*\?')},
            {'weight': -1.0, 'reason': 'leaves it open', 'holds': regexp_matches(said,
                '\b(no (idea|clue|preference|opinion)|not sure|unsure|dunno|idk|(don.?t|do not) (know|care|mind)|up to you'
                || '|you (decide|choose|pick|tell me)|your (call|choice)|doesn.?t matter|(would|it) depends?|let me think)\b'
                || '|^(hm+|whatever|whichever|either( one| way)?( is fine| works)?$|maybe|perhaps|other$|n/a|none$)')},
            {'weight': -1.0, 'reason': 'steers the session', 'holds': regexp_matches(said,
                '^(yes\W+|ok\W+|no\W+)?(just )?(skip|next|continue|proceed|go ahead|go on|done|cancel|abort|stop|wait|later'
                || '|not (now|yet)|retry|try again|do it|looks good|lgtm|approved?)\b')},
            {'weight': -1.0, 'reason': 'holds for this once', 'holds': regexp_matches(said,
                '\b(this (time|once)|just once|right away|it now|today)\b')
                or (chosen is null and regexp_matches(said, '(^| )@[\w./-]+(\.md|/)( |$)'))},
            {'weight': -1.0, 'reason': 'about the next step', 'holds': regexp_matches(inquiry,
                '\b(proceed|continue|move (on )?to (the )?next|more questions|anything else|are we done|ready (to|for)'
                || '|(do|work on|tackle|start with|fix) (next|first|now)|(want|like) to (do|discuss|work on)|looks? (good|right|correct))\b'
                || '|\b((should|shall|can|may) i|(like|want) me to) (re-?)?(run|commit|push|start|open|generate|show|fix|try'
                || '|go|apply|delete|merge|deploy|review|check|look)\b|\bnow\?')},
            {'weight': -1.0, 'reason': 'about the agent''s own errand', 'holds': regexp_matches(inquiry,
                '\bfailed\b.*\. .*\?|^which .* should .* (process|address|fix|tackle|apply)\?|\bthese (beads|issues|todos|commits|changes)\b')
                or regexp_matches(coalesce(meaning, ''), '\bI(.ll| will| report| stop| pause| ask)\b')},
            {'weight': -0.2, 'reason': 'leans on the conversation', 'holds': regexp_matches(inquiry,
                '\b(these|those|above|based on|this (one|file|todo|task|branch|pr|change|error|issue|plan|step)'
                || '|the (fix|pr|plan|review|task|change))\b|\b(it|this|that|them)\?')},
            {'weight': -0.2, 'reason': 'names no subject', 'holds': regexp_matches(inquiry,
                '^(\S+ ){0,1}\S+$|^(which|what) (\w+ )?(one|option|approach|direction|way)s?( \w+){0,4}\?$')},
            {'weight': -0.2, 'reason': 'not quite settled', 'holds': regexp_matches(said,
                '\b(we can discuss|my understanding|i (think|guess)|potentially|probably)\b')},
            -- The ranges are the alphabets and ideographs beyond Latin; they compile much faster than \pL.
            {'weight': -0.2, 'reason': 'not English, so not weighed', 'holds': regexp_matches(inquiry,
                '^[^a-z]*$|[\x{370}-\x{1dff}\x{3040}-\x{d7af}].*[\x{370}-\x{1dff}\x{3040}-\x{d7af}]')}
        ], lambda doubt: doubt.holds) as doubts
    from (select *, lower(answer) as said, lower(question) as inquiry from answers)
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
        -- A question that leans on the conversation gets its subject from the label that it was shown under.
        if(len(doubts) > 0, nullif(trim(asked ->> 'header'), '') || ':', null),
        if(regexp_matches(question, '[.?!？。):]$'), question, question || '?'),
        'Decided:',
        if(regexp_matches(answer, '[.!。]$'), answer, answer || '.'),
        if(regexp_matches(meaning, '[.!?。]$'), meaning, nullif(meaning, '') || '.')
    ) as content,
    'user' as source,
    'composed' as basis,
    round(0.8 + coalesce(list_sum(list_transform(doubts, lambda doubt: doubt.weight)), 0), 2)::double as confidence,
    'answered-question' as rule,
    list_prepend('a person answered the agent''s question', list_transform(doubts, lambda doubt: doubt.reason)) as reasons,
    md5(lower(question)) as topic,
    md5(lower(answer)) as stance
from weighed
where confidence >= 0.4
