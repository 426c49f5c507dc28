-- One row per response to send, with the ledger entry that it belongs to.
-- The client's figure goes along, since a teammate's store has no other price for such a response.
select usage.* replace (if(is_client_priced, cost_usd, reported_cost_usd) as reported_cost_usd), spans.id as entry_id
from usage
left join ledger_spans as spans on spans.session_id = usage.session_id and usage.seq between from_seq and to_seq
where usage.store_id is null and ($project is null or usage.project = $project)
order by usage.project, usage.session_id, usage.seq, response_id
