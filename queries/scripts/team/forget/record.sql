-- Records what is forgotten, so that it stays out, and clears the rows that are changed rather than deleted. It runs
-- before the doomed rows are deleted.
insert into added.forgotten_things from doomed_things except from added.forgotten_things;

delete from added.forgotten_sessions where session_id in (select session_id from doomed_sessions where is_whole);
insert into added.forgotten_sessions from doomed_sessions anti join added.forgotten_sessions using (session_id);

insert into archived.stale_sessions select session_id, false from doomed_sessions;

-- The hash stays, so that the next export takes the line out of knowledge.jsonl and no import reads it back.
update added.exported_lines set key = '', project = null
where key in (from doomed_keys) or project = getvariable('project');

delete from archived.folders
where cwd in (
    with uses as (
        select session_id, cwd from derived.sessions
        union all
        select session_id, cwd from derived.visits join archived.folders on starts_with(folder || '/', cwd || '/')
        where cwd = worktree
    )
    select cwd from uses group by cwd having bool_and(session_id in (select session_id from whole))
);

create or replace temp table doomed_bundles as
select distinct bundle_id from teammates.sessions semi join whole using (session_id);

update teammates.sessions set title = null where session_id in (select session_id from doomed_sessions);

delete from teammates.work;

update archived.repo_files set names = list_filter(names, lambda name: not holds(name)) where any_holds(names);
update archived.repo_changes set dropped_names = list_filter(dropped_names, lambda name: not holds(name))
where any_holds(dropped_names);

update archived.repo_branches set commits = list_filter(commits, lambda one: not list_contains(doomed, one))
from (select list(hash) as doomed from doomed_commits) where list_has_any(commits, doomed);

update archived.repositories set default_branch = null where holds(default_branch);

delete from archived.watched_files
where project in (select project from archived.repositories semi join doomed_repositories using (repo_id))
    and project not in (select project from archived.repositories anti join doomed_repositories using (repo_id))
    and project not in (select project from local_sessions anti join whole using (session_id));
