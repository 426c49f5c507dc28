-- Drops the bundles of which nothing would be left but a project's name.
delete from teammates.bundles
where project is not null and bundle_id not in (
    select bundle_id from teammates.sessions union select bundle_id from teammates.ledger
    union select bundle_id from teammates.knowledge
) and bundle_id in (from doomed_bundles)
