-- The claims and keys of the entries that a forgetting is about to touch. Needs team/forget/tables.sql.
create or replace temp table shaken_claims as
select claim_id, entry_id from entry_claims where entry_id in (
    select entry_id from entry_claims where claim_id in (
        select claim_id from claims semi join doomed_sessions using (session_id)
        union select claim_id from claims where md5_number_lower(claim_id) in (from doomed_things)
        union select claim_id from added.knowledge_reviews where {reviews}
        union select claim_id from added.knowledge_keys where key in (from doomed_keys)
    )
);
create or replace temp table shaken_keys as
select entry_id, key, type, position, claim_id from added.knowledge_keys join shaken_claims using (claim_id)
