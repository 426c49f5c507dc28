-- One row per finished session with unread prose, with all its prose in order. The last field of each text says whether
-- this version of the extractor has read it.
with chosen as (
    select session_id, project, ended_at from local_sessions
    where ($project::text is null or project = $project)
        and ($since::timestamp is null or ended_at >= $since)
        and if(len($sessions::text[]) > 0, list_contains($sessions, session_id), coalesce(ended_at <= $quiet_since::timestamp, true))
),

read_before as (
    select distinct unnest(sources) as source, true as is_read from added.answers where kind = $kind and version = $version
)

select session_id, project, ended_at, list((source, seq, speaker, text, is_read is not null) order by seq, position, text) as prose
from chosen
join session_prose using (session_id)
left join read_before using (source)
group by all
having bool_or(is_read is null)
