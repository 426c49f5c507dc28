-- One row per entry that has had feedback, with the verdicts counted, those given under a former key too.
select
    coalesce(a.key, f.key) as key,
    count(*) filter (f.verdict = 'helpful') as helpful,
    count(*) filter (f.verdict = 'harmful') as harmful
from added.feedback as f
left join knowledge_aliases as a on a.alias = f.key
group by all
