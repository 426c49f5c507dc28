-- One row per item that a model quoted from a session and that passed the checks.
select
    item ->> 'source' as source, subject as session_id, kind, item ->> 'quote' as quote, item -> 'fields' as fields, model,
    item ->> 'doubt' as doubt
from (select *, unnest(items::json[]) as item from added.answers)
where (item ->> 'source') is not null and (item ->> 'void') is null
    -- A doubted item of knowledge becomes a candidate. Any other is left out, since a pack's rule would trust it.
    and (kind = 'knowledge' or (item ->> 'doubt') is null)
