-- A condition on a teammate's row: its bundle is current, and no later bundle for just its project replaces it.
bundle_id in (select bundle_id from teammates.bundles) and (bundle_id, coalesce(sent_project, '')) not in (
    select (whole.bundle_id, part.project)
    from teammates.bundles as whole
    join teammates.bundles as part using (store_id)
    where whole.project is null and part.project is not null
)
