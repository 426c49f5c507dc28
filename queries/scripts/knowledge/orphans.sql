-- One of the given messages or calls, with the keys that were issued for it and whose claim the rules no longer find.
select evidence_id, list(key order by position) from added.knowledge_keys
semi join (select unnest($evidence::text[]) as evidence_id) using (evidence_id)
anti join claims using (claim_id)
group by evidence_id
