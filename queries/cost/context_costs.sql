-- One row per tool result, repeated read or cache rebuild (`kind`), with the `tokens` that it put into the context and
-- an estimate of what they cost from then on. `id` is the action or the response, and `cause` says why a cache was
-- rebuilt. `what` is that cause, or the tool with its file or command.
with steps as materialized (
    from prompt_steps
),

-- A shell call is named after its first command that is more than plumbing, or else the first that shows something.
commands as (
    select action as action_id, arg_min(name, (is_plumbing, operation is null, position)) as name from command group by action
),

results as materialized (
    select action_id, session_id, thread, seq, ts, ended_at, kind, path, outcome, output_size, is_rewound,
        tool || coalesce(' ' || case kind when 'shell' then name when 'read' then coalesce(relative_path, path) end, '') as what,
        if(kind = 'read', hash(tool, input, output, output_size), null) as reading,
        count(*) filter (kind in ('edit', 'write') and outcome = 'ok') over (
            partition by session_id, path order by seq, action_id
        ) as file_version
    from actions
    left join commands using (action_id)
),

-- A result enters the context with the next response of its thread. A token is taken as 2.3 characters, but the results
-- that enter together never get more tokens than the prompt grew by.
entered as (
    select
        results.*, response_id, project, stretch,
        output_size * least(1 / 2.3, room / greatest(1, sum(output_size) over (partition by response_id))) as tokens
    from results
    asof join steps on steps.session_id = results.session_id and steps.thread = results.thread and results.seq < steps.seq
    where output_size is not null
),

arrivals as (
    select response_id, sum(tokens) as arrived, max(epoch(ended_at - ts)) as longest_call from entered group by response_id
),

-- Each later response pays for the results that it carries, at the price of a cache read. That holds in a cache rebuild
-- too, whose extra cost has a row of its own.
carrying as (
    select
        *,
        sum(arrived) over (
            partition by session_id, thread, stretch order by seq, response_id
            rows between unbounded preceding and 1 preceding
        ) as carried,
        least(carried, prompt - coalesce(arrived, 0)) as held,
        (least(held, known) * read_rate + greatest(held - known, 0) * fresh_rate) / nullif(carried, 0) as carry_rate
    from steps
    left join arrivals using (response_id)
),

-- What a token that enters with this response costs in all: once as fresh input, then in each later response.
rates as (
    select
        response_id,
        coalesce(fresh_rate, 0) + coalesce(sum(carry_rate) over later, 0) as rate,
        fresh_rate is not null or count(carry_rate) over later > 0 as is_priced
    from carrying
    window later as (
        partition by session_id, thread, stretch order by seq desc, response_id desc
        rows between unbounded preceding and 1 preceding
    )
)

select
    project, session_id, action_id as id, ts,
    if(kind = 'read' and outcome = 'ok' and row_number() over (
        partition by session_id, thread, stretch, reading, file_version, is_rewound order by seq, action_id
    ) > 1, 'repeated read', 'tool result') as kind,
    null::text as cause,
    floor(tokens + 1e-6)::bigint as tokens,
    if(is_priced, entered.tokens * rate, null) as cost_usd,
    what
from entered
join rates using (response_id)
union all
select
    project, session_id, response_id, ts, 'cache rebuild',
    case
        when is_other_model then 'the model changed'
        when idle_seconds > cache_seconds then
            if(longest_call > cache_seconds and longest_call > idle_seconds / 2, 'a call ran or awaited approval', 'idle')
            || if(cache_seconds = 300, ' for over 5 minutes', ' for over an hour')
        when is_trimmed then 'the context was trimmed'
        when is_new_request then 'unknown cause, at a new request'
        else 'unknown cause'
    end as cause,
    rebuilt,
    rebuilt * (fresh_rate - read_rate),
    cause
from carrying
where rebuilt > 0
