-- One row per claim that rests on one of these texts and that no model made.
select evidence_id as source, coalesce(quote, content) as quote, entry_id
from claims
join entry_claims using (claim_id)
where list_contains($sources, evidence_id) and basis <> 'distilled'
order by all
