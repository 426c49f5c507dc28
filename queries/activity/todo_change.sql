-- One row per item that a todo tool listed, created or moved to another status.
-- kept: session
-- internal
with calls as (
    select action_id, session_id, seq, tool, input, output
    from actions
    where tool in ('TodoWrite', 'TaskCreate', 'TaskUpdate') and outcome in ('ok', 'pending')
),

listed as (
    select action_id, session_id, unnest(input -> '$.todos[*]') as item
    from calls
    where tool = 'TodoWrite'
),

numbered as (
    select
        action_id, session_id, seq,
        input ->> 'subject' as subject,
        if(tool = 'TaskCreate', 'pending', input ->> 'status') as status,
        if(tool = 'TaskCreate', regexp_extract(output, '#(\w+)', 1), input ->> 'taskId') as number
    from calls
    where tool != 'TodoWrite'
)

select action_id as action, session_id, item ->> 'content' as text, item ->> 'status' as status
from listed
union all
select action_id, session_id, last_value(subject ignore nulls) over (partition by session_id, number order by seq), status
from numbered
