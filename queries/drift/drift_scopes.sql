-- One row per spec and stretch of a session whose work counts for it.
-- internal
with specs as (
    select * from added.specs
    where getvariable('drift_specs') is null or list_contains(getvariable('drift_specs')::text[], spec_path)
),

whole_sessions as (
    select specs.spec_path, sessions.session_id, 0 as from_seq, null::bigint as to_seq, specs.since
    from specs
    join local_sessions as sessions on sessions.project = coalesce(specs.project, sessions.project)
    where specs.epic is null and (specs.since is null or sessions.ended_at >= specs.since)
),

epic_spans as (
    select distinct specs.spec_path, spans.session_id, spans.from_seq, spans.to_seq, specs.since
    from specs
    join local_ledger as ledger on specs.epic in (ledger.id, ledger.epic_id) or starts_with(ledger.id, specs.epic || '.')
    join bead_spans as spans on spans.bead = ledger.id
    join local_sessions as sessions on sessions.session_id = spans.session_id and sessions.project = ledger.project
    where specs.epic is not null and sessions.project = coalesce(specs.project, sessions.project)
),

after_plans as (
    select distinct 'plan:' || plan as spec_path, session_id, seq + 1 as from_seq, null::bigint as to_seq, null as since
    from plan_step
    where getvariable('drift_specs') is null or list_contains(getvariable('drift_specs')::text[], 'plan:' || plan)
)

select
    spec_path,
    session_id,
    from_seq,
    coalesce(to_seq, 9223372036854775807) as to_seq,
    since,
    -- Paths are compared from the top of the checkout, which in a worktree is not the project's root.
    case
        when starts_with(cwd || '/', root || '/') and not regexp_matches(cwd[length(root):], '/\.') then root
        when starts_with(worktree, cwd || '/') then worktree
        else coalesce(cwd, root, '')
    end as root
from (from whole_sessions union all from epic_spans union all from after_plans)
join local_sessions as sessions using (session_id)
