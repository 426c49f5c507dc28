-- One row per session.
select * from local_sessions
