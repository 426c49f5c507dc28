-- One key that was issued for some of this evidence, and whose claim is no longer derived.
select evidence_id, key from added.knowledge_keys
semi join (select unnest($evidence::text[]) as evidence_id) using (evidence_id)
anti join claims using (claim_id)
order by position
