-- One row per record about a session.
select * from derived.session_events
