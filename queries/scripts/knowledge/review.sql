-- Records a verdict on each claim of an entry, so that it outlasts the entry's key and wording.
insert into added.knowledge_reviews by name
select
    c.claim_id, c.project, c.session_id, c.evidence_id, c.ts, c.type, c.kind, c.content, c.source, c.basis,
    $verdict as verdict, $content as edited_content, $type as edited_type, $now as reviewed_at
from entry_keys as k
join entry_claims as m using (entry_id)
join claims as c using (claim_id)
where k.key = $key and c.edit_of is null
