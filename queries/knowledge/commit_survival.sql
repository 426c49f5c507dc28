-- One commit of the default branch that added lines, with how many of them that branch still has, in any file.
-- `paths` are the five files to which it added most.
-- kept: project
-- only with: repo_changes
-- internal
with changes as (
    select project, hash, path, added, removed, committed_at
    from repo_changes join repo_commits using (project, hash)
    where is_on_default
),

additions as (
    select project, hash, path, committed_at, unnest(added) as line from changes
),

-- A line that one commit removes and adds has only moved. One that was added more often than removed is still somewhere.
lost as (
    select project, line
    from (
        select project, line, count(*) as times, max(committed_at) as last_at
        from (select project, committed_at, unnest(removed) as line from changes)
        group by all
    ) as went
    join (select project, line, count(*) as times, max(committed_at) as last_at from additions group by all) as came using (project, line)
    where went.last_at > came.last_at and went.times >= came.times
),

files as (
    select project, hash, path, count(*) as added, count(lost.line) as gone
    from additions left join lost using (project, line)
    group by project, hash, path
)

select
    project, hash, sum(added)::int as lines, sum(added - gone)::int as lasting_lines, lasting_lines >= 0.5 * lines as is_lasting,
    list(path order by added desc, path)[:5] as paths
from files
group by project, hash
