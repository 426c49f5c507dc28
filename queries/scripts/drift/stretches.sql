-- The opening of changes.sql and remarks.sql, which are appended to it: the chosen stretches of sessions, and their
-- calls.
with chosen as (
    select unnest($sessions::text[]) as session_id, unnest($starts::bigint[]) as from_seq, unnest($ends::bigint[]) as to_seq
),

calls as (
    select actions.* from actions
    semi join chosen on chosen.session_id = actions.session_id and seq between from_seq and coalesce(to_seq, seq)
    where is_rewound is not true and ($since::timestamp is null or ts >= $since)
)
