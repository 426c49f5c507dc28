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

-- A line that one commit removes and adds has only moved.
lost as (
    select project, line
    from (select project, committed_at, unnest(removed) as line from changes) as removals
    join additions using (project, line)
    group by project, line
    having max(removals.committed_at) > max(additions.committed_at)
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
