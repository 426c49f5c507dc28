-- One row per requirement of a remembered spec or an approved plan: its class, how sure that is, and the evidence.
-- Matching runs when the view is read. `set variable drift_specs = ['...']` narrows it beforehand, which a filter cannot.
with weighed as (
    select *,
        -- A plan is written just before the work, by whoever does it, so a weaker match means more.
        case origin when 'spec' then 0.52 else 0.37 end as bar,
        -- A missing name takes its words with it, and a command that ran says little in words.
        case when missing = [] then coverage else edit_coverage end
            + case when is_only_run then 0.7
                when missing[1].found is not null then 0.25 when missing != [] then 0.13 when was_run then 0.2 else 0 end as support,
        -- Old code has the words of the work that replaces it, and a plan describes both.
        greatest(undone_coverage, case when is_removal or (origin = 'spec' and (coverage < bar or missing != [])) then removed_coverage end)
            as former
    from drift_findings
),

judged as (
    select *,
        case
            when has_passed then 'passed'
            when not has_passed then 'not passed'
            when is_gone then 'gone'
            when not is_gone then 'remains'
            when is_removal and former >= bar then 'gone'
            when is_turned_down then 'differs'
            when was_undone then 'reversed'
            when former >= bar and (former > coverage + 0.1 or edit_coverage < bar / 2) then 'reversed'
            when undone_coverage >= greatest(bar, coverage) and list_bool_or(list_transform(remarks, lambda remark:
                remark.coverage >= bar / 2 and regexp_matches(remark.exhibit.text, '(?i)\b(?:revert|undo|roll\w* back|back\w* out)')))
                then 'reversed'
            when support < bar then 'absent'
            when is_left_out then 'left out'
            when missing != [] then 'differs'
            else 'done'
        end as finding
    from weighed
),

explained as (
    select *,
        list_filter(remarks, lambda remark: not contains(remark.exhibit.text, text) and case
            when missing = [] then remark.coverage >= bar
            -- It names what was asked for, or what was found, or says what it chose and the work has that.
            else list_bool_or(list_transform(missing, lambda thing:
                    (remark.coverage >= bar / 2 or length(thing.asked) > 5) and (list_contains(remark.names, thing.asked) or regexp_matches(
                        lower(remark.exhibit.text), '(?:^|[^\w.])(?:' || regexp_escape(lower(thing.asked))
                            || coalesce('|' || regexp_escape(thing.found), '') || ')(?:[^\w.]|\.\s|\.?$)'))))
                or list_bool_or(list_transform(regexp_extract_all(lower(remark.exhibit.text),
                    '\b(?:(?:i|i.ll|i.m|we|we.ll|let me|let.s) us(?:e|ed|ing)|(?:went|going|go) with|chose|opt\w* for|switch\w* to|recommend)'
                        || ' (?:an? |the )?\**(`[^`]+|\w[\w-]{2,})', 1),
                    lambda choice: regexp_matches(top_text, '\b' || regexp_escape(ltrim(choice, '`')) || '\b')
                        and not contains(lower(text), ltrim(choice, '`')) and choice not in ('this', 'that', 'same', 'new', 'for')))
        end)[1].exhibit as explanation
    from judged
),

classed as (
    select *,
        case
            when finding in ('gone', 'done', 'passed') then 'implemented_as_specified'
            when finding in ('differs', 'reversed') and explanation is not null then 'diverged_documented'
            when finding = 'differs' or (finding = 'reversed' and edit_coverage >= bar) then 'diverged_undocumented'
            else 'not_implemented'
        end as status,
        case
            when is_gone is not null or has_passed is not null then 0.75
            -- Work on a thing and work that avoids it have the same words.
            when finding in ('done', 'absent')
                and regexp_matches(text, '(?i)\b(?:(?:must|do|does) ?n[o'']t|never|with no|no more|no longer)\b') then 0.55
            -- A step in plain words is often about where or how, which the work does not spell out.
            when finding = 'absent' and origin = 'plan' and names = [] and kept != [] then 0.55
            when finding = 'done' and (is_absent_from_checkout or kept[1].source in ('checkout', 'commit')) then 0.55
            when finding = 'done' then least(0.95, 0.5 + (support - bar))
            when finding = 'absent' then least(0.9, 0.5 + (bar - support))
            when finding = 'left out' or missing[1].found is not null then 0.65
            else 0.55
        end as confidence,
        case finding
            when 'passed' then [last_test]
            when 'not passed' then [last_test]
            when 'gone' then [taken_back]
            when 'reversed' then [taken_back, explanation] || kept[:1]
            when 'differs' then kept[:2] || [explanation]
            when 'done' then kept[:3]
            when 'remains' then [taken_back]
            else kept[:1]
        end as exhibits
    from explained
),

exhibits as materialized (
    select spec_path, line, unnest(exhibits, max_depth := 2), generate_subscripts(exhibits, 1) as position,
        status, finding, confidence, missing, files, is_absent_from_checkout
    from (select * replace (exhibits || [null] as exhibits) from classed)
),

places as (
    select action_id as evidence_id, file, line from actions where action_id in (select evidence_id from exhibits)
    union all
    select message_id, file, line from messages where message_id in (select evidence_id from exhibits)
),

quoted as (
    select exhibits.*, places.file, places.line as file_line,
        list_sort(list_transform(string_split(text, chr(10)), lambda quote: {
            'misses': -len(list_filter(words, lambda word: contains(lower(quote), left(word, 5)))), 'quote': quote
        }))[1].quote[:200] as excerpt
    from exhibits
    left join places using (evidence_id)
),

verdicts as (
    select spec_path, line, status, finding, confidence, missing, files, is_absent_from_checkout,
        list({
            'kind': case when state = 'remark' then 'explanation' when state = 'kept' or source = 'deletion' then source else state end,
            'path': path,
            'session_id': session_id,
            'id': evidence_id,
            'file': coalesce(file, path),
            'line': coalesce(file_line, disk_line),
            'excerpt': coalesce(excerpt, '')
        } order by position) filter (source is not null) as evidence
    from quoted
    group by all
)

select
    spec_path,
    line,
    requirement,
    coalesce(status, 'out_of_scope') as status,
    round(coalesce(confidence, 0.95), 2)::double as confidence,
    coalesce(evidence, []) as evidence,
    case finding
        when 'done' then case when is_absent_from_checkout then 'The work matches, but the checkout lacks a name in it.'
            else 'The work matches.' end
        when 'passed' then 'The last test run passed.'
        when 'not passed' then 'The last test run failed, or there was none.'
        when 'gone' then case when evidence is null then 'The checkout does not have it.' else 'It is gone.' end
        when 'remains' then 'Nothing shows that it is gone.'
        when 'reversed' then 'What matches best was taken out or undone.'
        when 'absent' then 'No work matches well enough.'
        else coalesce('Asked for ' || missing[1].asked || coalesce(', found ' || missing[1].found, ', which the work does not have') || '.',
            'The spec leaves it out.')
    end as reason,
    origin,
    project,
    session_id,
    case when status != 'not_implemented' and finding != 'gone' then list_sort(files) else [] end as files
from drift_requirements
left join verdicts using (spec_path, line)
