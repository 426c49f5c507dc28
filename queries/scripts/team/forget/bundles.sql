-- Deletes the record of a bundle whose rows were all forgotten, since it would still name the project.
delete from teammates.bundles
where project is not null and bundle_id not in (
    select bundle_id from teammates.sessions union select bundle_id from teammates.ledger
    union select bundle_id from teammates.knowledge
) and bundle_id in (from doomed_bundles)
