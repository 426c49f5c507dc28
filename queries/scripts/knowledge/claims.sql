-- One claim that meets a condition, with its entry.
select c.claim_id, c.project, c.session_id, c.evidence_id, c.ts, c.type, c.kind, c.content, c.source, c.basis,
    c.topic, c.stance, c.edit_of, m.entry_id, n.file_key
from claims as c
join entry_claims as m using (claim_id)
left join added.notes as n on n.note_id = c.claim_id
where {}
order by c.ts, c.claim_id
