-- The opening of changes.sql and remarks.sql, which are appended to it: the chosen stretches of sessions, and their
-- calls. The stretches with the same `work` are one piece of work.
with chosen as (
    select unnest($works::bigint[]) as work, unnest($sessions::text[]) as session_id,
        unnest($starts::bigint[]) as from_seq, unnest($ends::bigint[]) as to_seq
),

calls as (
    select actions.*, work
    from actions join (select distinct work, session_id from chosen) as own using (session_id)
    semi join chosen
        on chosen.work = own.work and chosen.session_id = actions.session_id
        and seq between from_seq and coalesce(to_seq, seq)
    where is_rewound is not true and ($since::timestamp is null or ts >= $since)
)
