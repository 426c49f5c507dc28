-- Lists the repositories, commits and branches that go. A repository that nobody added was read only for its project's
-- sessions, so it goes with the last of them. `is_meant` marks what the request itself matched, which is kept out for
-- good.
create or replace temp table doomed_repositories as
select repo_id, is_meant from (
    select *, coalesce(project = getvariable('project'), false) or holds(project) or holds(root) or holds(remote) as is_meant
    from archived.repositories
)
where is_meant or (choice is distinct from 'added' and project in (
    select project from local_sessions
    group by project
    having bool_and(session_id in (select session_id from doomed_sessions where is_whole))
));

create or replace temp table doomed_commits as
select hash, true as is_meant from archived.repo_commits
where committed_at < getvariable('before') or any_holds([author, subject, body, task] || tickets)
union
-- An entry words a commit's message anew, and the request may quote that.
select hash, true from commit_reason where holds(text)
union
select hash, true from archived.repo_changes where holds(path) or holds(old_path)
union
select hash, bool_or(is_meant) from archived.repo_standings left join doomed_repositories using (repo_id)
group by hash
having count(is_meant) = count(*);

create or replace temp table doomed_branches as
select repo_id, name from archived.repo_branches
where holds(name)
    or tip in (select hash from archived.repo_commits where committed_at < getvariable('before'))
    and (repo_id, name) not in (select (repo_id, coalesce(default_branch, '')) from archived.repositories);

insert into doomed_ids
select 'commit ' || hash from doomed_commits where is_meant
union all select concat_ws(' ', 'branch', repo_id, name) from archived.repo_branches where holds(name)
union all select concat_ws(' ', 'file', blob_id, path) from archived.repo_files where holds(path)
union all select 'names ' || blob_id from archived.repo_files where any_holds(names);
