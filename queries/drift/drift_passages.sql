-- One row per spec and passage that a requirement can match: up to 20 lines of one change, a command, a paragraph of a
-- commit message, a place in the checkout, or a remark (a paragraph that gives a reason, which is never evidence of work).
-- internal
with chunks as (
    select spec_path, session_id, action_id as evidence_id, ts, path, operation,
        case when state = 'context' then 'kept' else state end as state,
        string_agg(text, chr(10) order by position) filter (drift_lines.state != 'context') as text,
        string_agg(text, chr(10) order by position) filter (drift_lines.state = 'context') as context,
        step * 10000 + position // 20 as rank
    from drift_lines
    group by all
),

scopes as materialized (from drift_scopes),

commits as (
    select scopes.spec_path, actions.session_id, actions.action_id as evidence_id, actions.ts, 'commit' as source,
        commit_message.message as text
    from scopes
    join actions on actions.session_id = scopes.session_id and actions.seq between scopes.from_seq and scopes.to_seq
    join commit_message on commit_message.action = actions.action_id
    where actions.outcome = 'ok' and (scopes.since is null or actions.ts >= scopes.since)
),

said as (
    select scopes.spec_path, messages.session_id, messages.message_id, messages.ts, 'message', messages.text
    from scopes
    join messages on messages.session_id = scopes.session_id and messages.seq between scopes.from_seq and scopes.to_seq
    where (messages.author = 'human' or (messages.author = 'agent' and messages.kind = 'text')
            or (messages.kind = 'plan' and not starts_with(scopes.spec_path, 'plan:')))
        and (scopes.since is null or messages.ts >= scopes.since)
),

paragraphs as (
    select * exclude (text), unnest(pieces) as text, generate_subscripts(pieces, 1) as rank
    from (select *, regexp_split_to_array(text, '\n\s*\n|\n\s*(?:[-*|]|\d+\.) ') as pieces from (from commits union all from said))
),

passages as (
    select spec_path, session_id, evidence_id, ts, path, null::integer as disk_line, state, rank,
        case when operation = 'run' then 'command' when operation in ('delete', 'move') then 'deletion' else 'edit' end as source,
        text, context
    from chunks
    union all
    select spec_path, session_id, evidence_id, ts, null, null, 'kept', rank, source, text, null
    from paragraphs
    where source = 'commit' and evidence_id not in (select action from command where list_contains(args, '--allow-empty'))
    union all
    select spec_path, session_id, evidence_id, ts, null, null, 'remark', rank, source, text, null
    from paragraphs
    where length(text) < 2000 and regexp_matches(text, '(?i)\b(because|since|instead|rather than|so that|to avoid|otherwise|due to'
        || '|no longer|prefer\w*|recommend\w*|cleaner|simpl(er|if\w+)|better|safer|faster|revert\w*|switch\w*|deliberate\w*'
        || '|intentional\w*|on purpose|by design|turn(s|ed) out|can.?t|cannot|won.t|doesn.t|would|to (preserve|keep|prevent|match)'
        || '|reason|un(necessary|available|supported)|deprecated|(isn.t|not) (available|supported|installed|needed)|(no|don.t) need'
        || '|too (slow|big|large|small|short|long|low|high|heavy|many|much))\b|[,;—] so ')
    union all
    select distinct spec_path, null, null, null, path, line, 'kept', line, 'checkout', passage, null
    from archived.spec_sightings
    where passage is not null and spec_path in (select spec_path from scopes)
)

select * exclude (rank),
    hash(spec_path, evidence_id, path, state, source, rank) as passage_id,
    case
        when path is null then source
        when regexp_matches(path, '(?i)(^|/)[^/]*(plan|spec|todo|roadmap|prd)s?\b[^/]*\.md$|(^|/)\.?(plan(s|ning)|specs?)/.*\.md$')
            then 'plan'
        when regexp_matches(path, '(?i)(^|/)(readme|change(log|s)|contributing|security|history|news|claude|agents)(\.(md|txt|rst))?$'
            || '|(^|/)(docs?|documentation|wiki)/.*\.(mdx?|txt)$|\.(rst|adoc)$')
            -- Markdown can be the product, as a prompt or a skill is. A page with a name in capitals seldom is.
            or regexp_matches(path, '(^|/)[A-Z_-]+\.md$') and not regexp_matches(path, '(SKILL|COMMAND|PROMPT)\.md$') then 'docs'
        when regexp_matches(path, '(^|/)(tests?|__tests__|e2e|spec|bench(es|marks)?)/|[._-](test|spec)s?\.\w+$|(^|/)test_|Tests?\.\w+$')
            or regexp_matches(text, '#\[(cfg\(test\)|(tokio::)?test)\]') then 'test'
        else 'code'
    end as role
from passages
