-- One row per tool call, with its result.
select
    calls.action_id, places.session_id, tool, kind, input, coalesce(outcome, 'pending') as outcome, output, calls.ts,
    thread, seq, task_id, case when kind = 'shell' then input ->> '$.command' end as command, path, exit_code, result,
    results.ts as ended_at, cwd, branch, file, calls.line::bigint as line, results.line::bigint as result_line,
    output_size, is_rewound
from derived.action_places as places
join archived.calls using (session_id, row_id)
left join archived.results on results.row_id = places.result_row_id
