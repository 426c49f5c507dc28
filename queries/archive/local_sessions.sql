-- One row per session read on this machine.
-- internal
select * exclude (folder, has_branch, steps) from derived.sessions
