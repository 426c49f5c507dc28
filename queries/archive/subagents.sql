-- One row per subagent's thread.
select * from derived.subagents
