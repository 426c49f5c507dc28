-- One row per record about a session.
select * exclude (decoded) from derived.session_events
