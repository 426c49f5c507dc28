-- One breach of a house rule. `etl why FACT_ID` shows its evidence.
with found as (
    select 'commit without lint' as breach, hash || ' after editing ' || parse_filename(path) as detail, fact_id, session_id, ts
    from unlinted_commit
    union all
    select 'edit taken back', parse_filename(path), fact_id, session_id, ts
    from reverted_edit
)

select project, found.* from found join sessions using (session_id)
