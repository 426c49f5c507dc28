-- One row per explicit note: a `bd` comment or memory, a line of prose with a prefix such as LEARNED:,
-- or a call to a memory tool. A call that failed leaves none.
-- kept: session
-- internal
with bead_calls as (
    select
        action,
        stdin,
        list_filter(args, lambda arg, i:
            not regexp_full_match(arg, '--?[a-z-]*(=.*)?')
            and coalesce(args[i - 1], '') not in ('--author', '-a', '--actor', '--db', '--key', '--file', '-f')
        ) as operands
    from command
    where program = 'bd'
),

bead_texts as (
    select
        *,
        case
            when operands[1] = 'remember' then 2
            when operands[1] in ('comments', 'comment') and operands[2] = 'add' then 4
            when operands[1] = 'comment' then 3
        end as text_at
    from bead_calls
    where text_at is not null
),

memory_calls as (
    select *, coalesce(try_cast(input ->> 'metadata' as json), '{}') as metadata
    from actions
    where
        contains(tool, 'store')
        and regexp_matches(tool, '(^|_)(semantic[-_]memory|memory[-_]lane)[-_]+store$')
        and not regexp_matches(tool, 'transcript[-_]facts')
        and outcome in ('ok', 'pending')
        -- Some of these tools report a failure as an ordinary result.
        and not regexp_matches(coalesce(output, ''), '^\s*(\{\s*"success":\s*false|\{\s*"error":\s*["{]|Error\b|Failed to\b)')
        and json_type(input, 'information') = 'VARCHAR'
),

carriers as (
    select
        a.session_id,
        a.action_id as evidence_id,
        a.ts,
        if(b.text_at = 2, 'bead-memory', 'bead-comment') as rule,
        coalesce(nullif(nullif(array_to_string(b.operands[b.text_at:], ' '), ''), '-'), b.stdin) as text,
        if(b.text_at > 2, b.operands[b.text_at - 1], null) as bead,
        null as label,
        []::text[] as tags,
        []::text[] as entities
    from bead_texts as b
    join actions as a on a.action_id = b.action
    -- The exit status is that of the whole call, so what `bd` itself printed comes first.
    where
        a.outcome != 'denied'
        and (
            regexp_matches(coalesce(a.output, ''), '(?m)^\W*(Comment added|Added comment|Remembered)')
            or (
                a.outcome in ('ok', 'pending')
                and not regexp_matches(coalesce(a.output, ''), '(?m)^Error(:| adding| resolving)|bd: (command )?not found')
            )
        )
    union all
    select
        session_id,
        action_id,
        ts,
        'memory-tool',
        input ->> 'information',
        coalesce(metadata ->> 'bead', metadata ->> 'bead_id'),
        replace(lower(coalesce(input ->> 'type', metadata ->> 'type')), '-', '_'),
        -- Tags come as a list or as one string with commas.
        regexp_extract_all(lower(coalesce(input ->> 'tags', metadata ->> 'tags', '')), '[^[:punct:]\s][^,;"\[\]\\]*'),
        list_transform(json_extract(input, '$.entities[*]'), lambda entity: if(
            json_type(entity) = 'OBJECT',
            concat_ws(':', entity ->> 'type', coalesce(entity ->> 'slug', entity ->> 'name', entity ->> 'raw')),
            entity ->> '$'
        ))
    from memory_calls
    union all
    select
        session_id,
        message_id,
        ts,
        'prose-prefix',
        regexp_replace(text, '(?s)```.*?(```|$)|~~~.*?(~~~|$)', chr(10) || chr(10), 'g'),
        null,
        null,
        [],
        []
    from messages
    where
        ((author = 'human' and kind in ('prompt', 'queued', 'rejection')) or (author in ('agent', 'subagent') and kind = 'text'))
        and regexp_matches(text, '(LEARNED|DECISION|FACT|PATTERN|INVESTIGATION)[*_]*:')
),

-- A prefix starts a line, a list item or a sentence. Outside prose its case does not matter.
pieces as (
    select
        * exclude (text),
        unnest(string_split(
            regexp_replace(
                text,
                '(?m)(?:^[ \t]*(?:[-*+•#]+[ \t]+|\d+[.)][ \t]+)?|([.!?])[ \t]+)[*_]*'
                || '(LEARNED|DECISION|FACT|PATTERN|INVESTIGATION)[*_]*:(?:\*\*|__)?\s*',
                '\1' || chr(30) || '\2: ',
                'g'
            ),
            chr(30)
        )) as piece
    from carriers
),

notes as (
    select
        *,
        lower(regexp_extract(
            piece, if(rule = 'prose-prefix', '', '(?i)') || '^(LEARNED|DECISION|FACT|PATTERN|INVESTIGATION):', 1
        )) as prefix,
        substr(piece, if(prefix = '', 1, length(prefix) + 2)) as body,
        -- In prose a note ends with its paragraph or list item.
        trim(regexp_replace(
            if(rule = 'prose-prefix', regexp_replace(body, '(?s)\n\s*(\n|[-*+•#>|]+ |\d+[.)] ).*', ''), body),
            '\s+', ' ', 'g'
        )) as content
    from pieces
    where prefix != '' or rule in ('bead-memory', 'memory-tool')
)

select distinct on (evidence_id, content)
    left(md5(evidence_id || content), 16) as claim_id,
    session_id,
    evidence_id as source,
    ts,
    case
        when prefix != '' then prefix
        when label in ('learned', 'decision', 'fact', 'pattern', 'investigation') then label
        when label in ('commitment', 'pattern_seed', 'workflow_note', 'correction') then 'pattern'
        else 'learned'
    end as type,
    if(label in (
        'correction', 'decision', 'commitment', 'insight', 'learning', 'confidence', 'pattern_seed', 'cross_agent',
        'workflow_note', 'gap'
    ), label, null) as kind,
    content as text,
    'quoted' as basis,
    true as is_declared,
    rule as carrier,
    ['written down on purpose'] as reasons,
    if(regexp_full_match(bead, '[\w.-]+'), bead, null) as bead,
    list_transform(tags, lambda tag: replace(trim(tag), ' ', '-')) as tags,
    entities
from notes
-- A placeholder in a template, or a variable that the shell filled in, is not the note.
where
    regexp_matches(content, '[a-zA-Z\x{c0}-\x{1fff}\x{3040}-\x{d7ff}]')
    and not regexp_full_match(content, '(<[^>]*>|\[[^\]]*\]|\{[^}]*\}|\$\{?\w+\}?|\$\(.*\))\W*')
order by evidence_id, content, bead, prefix
