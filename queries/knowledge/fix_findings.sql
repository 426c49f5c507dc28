-- One row per proven fix that may be worth an entry. A slip that the agent made and mended at once is none.
-- kept: session
-- internal
with own_edits as (
    select session_id, seq from actions where kind in ('edit', 'write') and outcome = 'ok'
),

described as (
    select
        f.*,
        strpos(a.output, left(f.error, 30)) as position,
        -- A line that only names the failing test says nothing of what went wrong.
        coalesce(f.message = '', false) as is_title,
        regexp_matches(f.error, '(?i)\bassert|\bexpect') or starts_with(f.signature, 'FAIL ') as is_assertion,
        not f.is_test and regexp_matches(f.command, '\b(lint|check|tsc|mypy|pyright|vet|clippy|fmt|format|typecheck)\b')
        or regexp_matches(
            f.error,
            '\.\w+(:\d+|\(\d+,\d+\))|\b(TS|CS|E|F)\d{3,4}\b|^error\[|^\d+:\d+ |(Syntax|Indentation|Name|Reference|Compile|UnboundLocal)Error'
        ) as is_compile_error,
        regexp_matches(
            coalesce(f.telling_file, if(f.change_count <= 3, array_to_string(f.files, ' '), '')),
            '(?i)\.(toml|ya?ml|ini|cfg|conf|env|json|lock|mod|gradle|xml|properties)\b|config|settings|Dockerfile|Makefile|requirements'
        ) or len(f.files) = 0 or f.telling_file is not distinct from '' as is_setup,
        f.is_own_file or exists (
            from own_edits as e where e.session_id = f.session_id and e.seq between f.first_seq - 40 and f.first_seq
        ) as is_self_made
    from proven_fixes as f
    join actions as a on a.action_id = f.failure_id
    -- A test that failed in several ways on its way to passing was fixed once.
    qualify not starts_with(f.signature, 'FAIL ') or f.failure_seq = max(f.failure_seq) over (partition by f.pass_id, f.subject)
),

weighed as (
    select
        *,
        list_filter([
            {'weight': 0.85, 'reason': 'the same command passed after the change', 'holds': true},
            {'weight': -0.5, 'reason': 'a compiler or linter caught a slip of the session',
                'holds': is_self_made and is_compile_error and not is_setup},
            {'weight': -0.2, 'reason': 'the session had just changed the code itself', 'holds': is_self_made and not is_setup},
            {'weight': -0.2, 'reason': 'a new test was brought to pass', 'holds': is_self_made and is_assertion},
            {'weight': -0.2, 'reason': 'too many changes to tell which one did it', 'holds': change_count > 3 and telling_file is null},
            {'weight': -0.5, 'reason': 'the change silences the check', 'holds': silenced_by is not null},
            {'weight': -0.1, 'reason': 'the change is too large to quote', 'holds': not is_small and telling_file is null},
            {'weight': -0.1, 'reason': 'the error is only that a test failed', 'holds': is_title or starts_with(signature, 'FAIL ')},
            {'weight': 0.1, 'reason': 'it took three attempts or more', 'holds': attempts >= 3}
        ], lambda factor: factor.holds) as factors
    from described
    qualify row_number() over (partition by failure_id order by is_title, position, signature) = 1
),

worded as (
    select
        *,
        regexp_replace(command, '\s+', ' ', 'g') as call,
        '`' || if(length(call) > 90, left(call, 80) || '…', call) || '` failed with "'
        || if(length(error) > 260, left(error, 250) || '…', error) || '". It passed after ' as opening
    from weighed
)

select
    left(md5(failure_id || 'fix'), 16) as finding_id,
    session_id,
    failure_id as evidence_id,
    failure_seq as seq,
    ts,
    'investigation' as type,
    'correction' as kind,
    opening || if(length(opening || change) < 600, change || '.', left(change, 599 - length(opening)) || '…') as content,
    if((select thread from actions where action_id = failure_id) = 'main', 'agent', 'subagent') as source,
    'composed' as basis,
    round(list_sum(list_transform(factors, lambda factor: factor.weight)), 2)::double as confidence,
    'proven-fix' as rule,
    list_transform(factors, lambda factor: factor.reason) as reasons,
    md5(signature) as topic,
    md5(if(len(files) = 0, change, coalesce(nullif(telling_file, ''), files::text))) as stance,
    files as paths
from worded
where confidence >= 0.5
