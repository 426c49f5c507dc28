-- One row per knowledge entry. `status` is active, candidate, superseded or rejected; `basis` is quoted (someone's
-- own words), composed (from what happened) or manual (remembered or imported). `project` is NULL for an entry of
-- every project. `ts` is when it was first found and `confirmed_at` when last; `paths` are the files of that work.
select * from local_knowledge
