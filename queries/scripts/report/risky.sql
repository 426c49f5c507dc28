-- One row per project and command that deletes, resets or forces. Those on other hosts come first, then all but `rm`,
-- then `rm` of folders, then of files, and last `rm` of temporary files.
with found as (
    select
        s.project,
        c.host,
        array_to_string([c.program] || c.args, ' ') as command,
        a.ts,
        a.outcome,
        case
            when c.host is not null then 1
            when c.program != 'rm' then 2
            when list_bool_and([regexp_matches(arg, '^-|^(/private|/var)?/(tmp|folders)/') for arg in c.args]) then 5
            when list_bool_or([regexp_matches(arg, '^(-[a-z]*[rR]|--recursive)') for arg in c.args]) then 3
            else 4
        end as place
    from command as c
    join sessions as s using (session_id)
    join actions as a on a.action_id = c.action
    where c.operation = 'destructive' and ($project is null or s.project = $project)
        and ($since is null or a.ts >= $since) and ($until is null or a.ts < $until)
)

select project, host, command, count(*) as times, max(ts) as last_at, arg_max(outcome, ts) as outcome, count(*) over () as total
from found
group by project, host, command, place
order by place, last_at desc, project, host, command
limit $limit
