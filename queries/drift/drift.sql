-- One row per requirement of a remembered spec or an approved plan: its class, how sure that is, and the evidence.
-- Below confidence 0.6 the class is a guess. A plan that was never started has one row, at its first step. A model's
-- class from `etl distill` replaces that of the rules, and a line that the model calls background has no row.
with evidence as (
    select spec_path, line,
        list({
            'kind': kind, 'path': path, 'session_id': session_id, 'id': id, 'file': file, 'line': file_line, 'excerpt': excerpt
        } order by list_position(cited, rank)) filter (rank in cited) as evidence
    from drift_evidence
    join drift_verdicts using (spec_path, line)
    group by all
),

judged as materialized (
    from model_verdicts
),

-- A model also finds steps of a plan that the rules missed.
requirements as (
    from drift_requirements
    union all by name
    select spec_path, line, requirement, project, own_session as session_id, 'plan' as origin, true as is_in_scope
    from judged
    anti join drift_requirements using (spec_path, line)
),

verdicts as (
    select distinct on (spec_path, line) *
    from (
        select * exclude (requirement, project, own_session) from judged
        union all by name
        from drift_verdicts left join evidence using (spec_path, line)
    )
    order by spec_path, line, model nulls last
),

-- A plan was never started if its session then changed no file but the plan and started no subagent, and no claim holds.
unstarted as (
    select 'plan:' || plan as spec_path, min(line) as first_line, count(*) as steps
    from plan_step
    where is_in_scope
        and not exists (from file_change where file_change.session_id = plan_step.session_id and file_change.seq > plan_step.seq
            and not regexp_matches(path, '(?i)plan.*\.md$'))
        and not exists (from actions where actions.session_id = plan_step.session_id and actions.seq > plan_step.seq and kind = 'agent')
        and spec_path not in (select spec_path from claim_held where confidence >= 0.6)
    group by all
)

select
    spec_path,
    line,
    requirement,
    case when not is_in_scope then 'out_of_scope' when steps is null and status is not null then status else 'not_implemented' end as status,
    round(case when not is_in_scope then 0.95 when steps is not null then 0.8 else coalesce(confidence, 0.5) end, 2)::double as confidence,
    coalesce(evidence, []) as evidence,
    case
        when not is_in_scope then 'The spec leaves it out.'
        when steps is not null then format('The plan was approved and never started: no file was changed for its {} step{}.', steps, if(steps > 1, 's', ''))
        else coalesce(reason, 'It names nothing that can be checked.')
    end as reason,
    origin,
    project,
    session_id,
    coalesce(case when status != 'not_implemented' then
        list_sort(list_distinct([piece.path for piece in evidence if piece.kind = 'edit']))
    end, []) as files,
    model
from requirements
left join verdicts using (spec_path, line)
left join unstarted using (spec_path)
where if(steps is null, verdicts.status is distinct from 'background', line = first_line)
