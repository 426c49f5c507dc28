-- One row per session read on this machine.
-- internal
select * exclude (folder, steps) from derived.sessions
