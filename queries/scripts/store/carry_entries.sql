-- Keeps the wording of each keyed claim of format 1, so that its key still leads to an entry if today's rules do not
-- find the claim. The row is stored as a review, dated so early that any real verdict overrides it.
insert into added.knowledge_reviews by name
select
    claim_id, project, session_id, evidence_id, ts, type, kind, content, source, basis,
    'carried' as verdict, 'epoch'::timestamp as reviewed_at
from derived.claims
semi join added.knowledge_keys using (claim_id)
anti join added.knowledge_reviews using (claim_id)
where evidence_id is not null
