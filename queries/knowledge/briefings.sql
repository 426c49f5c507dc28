-- One row per session that was handed our own entries, from the first time: by a hook, the MCP server,
-- `etl recall`, or a look at knowledge.jsonl or llms.txt.
-- kept: session
-- internal
with moments as (
    select session_id, ts from session_events where kind = 'briefed'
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
