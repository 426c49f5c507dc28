-- One row per session that was handed our own entries, from the first time: by a hook, the MCP server,
-- `etl recall`, a look at knowledge.jsonl or llms.txt, or `@llms.txt` in its instructions or a prompt.
-- kept: session
-- internal
with moments as (
    select session_id, ts from session_events where kind = 'briefed'
    union all
    select session_id, ts from instruction_files where regexp_matches(path, '(knowledge(\.archive)?\.jsonl|llms\.txt)$')
    union all
    select session_id, ts
    from messages
    where kind = 'prompt' and regexp_matches(text, '(^|\s)@\S*(knowledge(\.archive)?\.jsonl|llms\.txt)\b')
    union all
    select session_id, ts
    from actions
    where
        (kind = 'mcp' and regexp_matches(tool, 'transcript[-_]facts'))
        or (kind = 'shell' and regexp_matches(command, '\betl (recall|context)\b|knowledge(\.archive)?\.jsonl|llms\.txt'))
        or (kind = 'read' and regexp_matches(path, '(knowledge(\.archive)?\.jsonl|llms\.txt)$'))
)

select session_id, coalesce(min(ts), '-infinity'::timestamp) as briefed_at
from moments
group by session_id
