-- One row per piece of work to send. Without text it is named by its bead, pull request or first commit, or by its id.
with chosen as (
    select
        *,
        $with_text or title_source in ('bead', 'pull_request', 'commit') as keeps_title,
        nullif(left(trim(commits[1].message), 160), '') as first_commit,
        -- The title of a release adds words from the commit's body, so without text only the subject is sent.
        list_filter(commits, lambda made: regexp_matches(made.message, '\d\.\d') and starts_with(title, made.message || ': '))[1].message
            as release
    from local_ledger
    where $project is null or project = $project
)

select * exclude (release) replace (
    case when $with_text then title when keeps_title then coalesce(release, title) else coalesce(first_commit, id) end as title,
    case when keeps_title then title_source when first_commit is null then 'id' else 'commit' end as title_source,
    if($with_text, original_description, null) as original_description,
    if($with_text, acceptance_criteria, null) as acceptance_criteria,
    if($with_text, approach_taken, null) as approach_taken,
    if($with_text, approach_source, null) as approach_source,
    if($with_text, evaluation, null) as evaluation,
    if($with_knowledge, key_decisions, []) as key_decisions,
    if($with_knowledge, lessons_learned, []) as lessons_learned
)
from chosen
order by project, id
