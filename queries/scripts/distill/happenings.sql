-- One row per edit, refusal, error, test run, commit or undo in these sessions. A model judges the prose by them.
with calls as materialized (
    select action_id as action, session_id, seq, tool, kind, outcome, parse_filename(path) as name
    from actions
    where list_contains($sessions, session_id) and not is_rewound
),

happenings (action, verb, detail) as (
    select action, 'edited', name from calls where kind in ('edit', 'write') and outcome = 'ok'
    union
    select action, 'refused', tool from calls where outcome = 'denied'
    union
    select action, 'error', left(min(line), 140) from error_signature group by action
    union
    select action, 'tests', result from test_run
    union
    select action, 'committed', hash from made_commit
    union
    select action, 'took back', left(array_to_string(args, ' '), 100)
    from command
    where program = 'git' and (name in ('git revert', 'git restore') or list_has_any(args, ['--hard'])
        or name = 'git checkout' and list_contains(args, '--'))
)

select session_id, seq, verb, coalesce(detail, '') as detail from happenings join calls using (action) order by all
