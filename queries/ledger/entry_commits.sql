-- One commit of the repository that holds work of a ledger entry. `share` is about the part of the entry's edits that
-- is in it, and `part` is about how much of the commit is the entry's. A commit and its squash each have a row.
-- kept: project
-- only with: repo_commits
-- internal
with squashed as (
    select project, unnest(regexp_extract_all(body, '(?m)^\* (\S+(?: \S+){3,})$', 1)) as message, hash, committed_at
    from repo_commits
    where is_on_default and pr is not null
),

holdings as (
    select edits.project, id, hash, sum(lines) as lines, sum(first_lines) as first_lines, false as is_made
    from commit_edits as edits
    semi join in_commit using (session_id, hash)
    join ledger_spans as spans on spans.session_id = edits.session_id and seq between from_seq and to_seq
    group by all
    -- A commit that the entry made or that names it, with no line of its edits, counts as one line.
    union all
    select project, entry_id, full_hash, 1, 0, true from commits
    where entry_id is not null and (action_id is not null or session_id is null)
    -- A squash lists the subjects of its commits. That finds the squash of a commit that git no longer has, even if a
    -- bot made the squash.
    union all
    select project, entry_id, listing.hash, count(*), 0, true
    from (from squashed qualify count(*) over (partition by project, message) = 1) as listing
    join commits using (project, message)
    where action_id is not null and committed_at between ts and ts + interval 90 day
    group by all
),

held as (
    select project, id, hash, max(lines) as lines, greatest(max(first_lines), 1) as first_lines, bool_or(is_made) as is_made
    from holdings
    semi join repo_commits using (project, hash)
    group by all
),

written as (
    select project, id, sum(len(added) + len(removed)) as written_lines
    from edit_lines join ledger_spans using (session_id)
    where seq between from_seq and to_seq and not is_shell
    group by all
),

delegating as (
    select distinct project, id, true as has_unseen
    from unseen_work join ledger_spans using (session_id)
    where seq between from_seq and to_seq
),

summed as (
    select
        *,
        sum(first_lines) over (partition by project, id) as committed_lines,
        sum(lines) over (partition by project, hash) as known_lines
    from held
    left join (select distinct project, hash, size from commit_edits) using (project, hash)
)

-- Later edits overwrite many lines, so a commit with a fifth of the lines that the entry wrote counts as holding all of
-- its work. With fewer, the share is smaller: they may be in someone else's commit by chance.
select
    project,
    id,
    hash,
    least(1, lines / if(is_made, committed_lines, greatest(committed_lines, written_lines / 5))) as share,
    -- Lines that no session wrote are often generated, so they count half. They do not count if the entry made the
    -- commit and has a subagent whose transcript is missing.
    lines / (known_lines + if(is_made and has_unseen, 0, greatest(size - known_lines, 0) / 2)) as part
from summed
left join written using (project, id)
left join delegating using (project, id)
