-- One row per knowledge entry, with what recall weighs and filters it by. `entities` names its project and the
-- features whose folders its work touched: src/auth/service.ts in shop gives feature:auth and project:shop.
with successes as (
    select k.project, k.key, bool_or(s.is_recovery) as is_recovery, bool_or(s.is_quick_success) as is_quick_success
    from entry_keys as k
    join entry_claims as m using (project, entry_id)
    join claims as c using (project, claim_id)
    join task_successes as s on s.session_id = c.session_id and c.seq between s.from_seq and coalesce(s.to_seq, c.seq)
    where not m.is_echo
    group by all
),

placed as (
    select
        *,
        lower(regexp_extract(project, '[^/]+$')) as project_name,
        -- Files of the project, whether the work touched them or the entry names them.
        list_concat(
            list_filter(paths, lambda path: not regexp_matches(path, '^([/~]|\w:)')),
            regexp_extract_all(content, '(?:^|[\s`"''(])(?:\./)?((?:[\pL\pN_-]+/)+[\pL\pN_.-]*\.\pL+)', 1)
        ) as files,
        list_filter(
            regexp_extract_all(lower(array_to_string(files, ' ')), '([^/ ]+)/', 1),
            lambda folder: not regexp_full_match(
                folder,
                '[._\[(].*|v?\d+|src|source|libs?|apps?|packages?|pkg|internal|cmd|crates|modules|features|components'
                || '|main|java|kotlin|com|org|tests?|specs?|dist|build|target|node_modules|utils?|helpers|common|shared'
            )
        ) as features
    from knowledge
)

select
    key,
    k.project,
    k."user",
    k.store_id,
    k.type,
    k.kind,
    k.status,
    k.content,
    k.ts,
    list_sort(list_distinct(list_concat(
        list_transform(k.features, lambda feature: 'feature:' || feature),
        list_transform(k.entities, lambda entity: lower(entity)),
        ['project:' || k.project_name]
    ))) as entities,
    k.project_name,
    k.paths,
    k.tags,
    coalesce(k.session_count, 0) as session_count,
    coalesce(s.is_recovery, false) as is_recovery,
    coalesce(s.is_quick_success, false) as is_quick_success,
    coalesce(epoch(greatest(k.ts, k.confirmed_at)), 0) as confirmed_epoch,
    coalesce(f.helpful, 0) as helpful,
    coalesce(f.harmful, 0) as harmful
from placed as k
left join successes as s using (project, key)
left join knowledge_feedback as f using (key)
