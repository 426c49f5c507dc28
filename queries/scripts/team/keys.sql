-- Gives each teammate's entry its key in this store. It gets none if its project already has the same words, even as a
-- rejected entry. If its key is taken, a hash of its project and words is appended.
create or replace temp table rekeyed as
with own as materialized (
    select key, project, content, status from local_knowledge
),

firsts as (
    select sent.rowid as place, sent_key, project, content, ts, store_id
    from teammates.knowledge as sent
    anti join (from own where status <> 'candidate') as own
        on own.content = sent.content and (own.project is null or own.project = sent.project)
    qualify row_number() over (partition by project, content order by ts, "user", store_id, sent_key, sent_project) = 1
),

named as (
    select place, if(
        sent_key in (select key from added.knowledge_keys)
        or row_number() over (partition by sent_key order by ts, store_id, project, content) > 1,
        sent_key || '-' || left(md5(concat(project, ' ', content)), 8),
        sent_key
    ) as key
    from firsts
)

select sent.rowid as place, sent.project, named.key
from teammates.knowledge as sent
left join named on named.place = sent.rowid
where named.key is distinct from sent.key;

update teammates.knowledge set key = rekeyed.key from rekeyed where knowledge.rowid = place;
