-- One row per requirement in scope, with what the matching found for and against it.
-- internal
with asks as materialized (from drift_asks),

terms as materialized (from drift_terms),

matches as materialized (
    select *,
        {'source': source, 'path': path, 'disk_line': disk_line, 'session_id': session_id, 'evidence_id': evidence_id,
         'state': state, 'text': text, 'words': words} as exhibit,
        state = 'kept' and coverage > 0
            and coverage >= 0.8 * max(coverage) filter (state = 'kept') over (partition by spec_path, line) as is_top,
        bool_or(state = 'kept' and role = 'code' and coverage > 0) over (partition by spec_path, line) as is_in_code
    from drift_matches
),

measured as (
    select spec_path, line,
        max(coverage) filter (state = 'kept') as coverage,
        max(coverage) filter (state = 'kept' and source != 'commit') as edit_coverage,
        bool_or(is_copied) as is_copied,
        max(coverage) filter (state = 'undone') as undone_coverage,
        max(coverage) filter (state = 'removed') as removed_coverage,
        list(exhibit order by coverage + 0.1 * len(names) desc, passage_id) filter (is_top) as kept,
        first(exhibit order by coverage desc, passage_id) filter (state in ('undone', 'removed')) as taken_back,
        flatten(list(names) filter (state = 'kept')) as held_names,
        flatten(list(names) filter (source = 'command')) as run_names,
        flatten(list(names) filter (state = 'undone')) as undone_names,
        flatten(list(words) filter (is_top)) as held_words,
        flatten(list(words) filter (state = 'kept')) as any_words,
        lower(string_agg(concat_ws(chr(10), text, context), chr(10) order by coverage desc, passage_id)
            filter (is_top and role != 'commit' and (role != 'test' or not is_in_code))) as top_text,
        list({'exhibit': exhibit, 'coverage': coverage, 'names': names} order by coverage desc, passage_id)
            filter (state = 'remark') as remarks,
        list(distinct path) filter (state = 'kept' and source = 'edit' and (is_top or names != [])) as files
    from matches
    group by all
),

-- A thing is gone when the work took it out, did not put it back, and nobody saw it afterwards.
removals as materialized (
    select spec_path, line, names[1] as name,
        regexp_matches(text, '(?i)\b(?:inline|local|duplicated?)\b') as is_one_copy,
        regexp_escape(regexp_replace(names[1], '\(.*', '')) as word,
        '(?:^|\W)' || word || '(?:\W|$)' as pattern,
        -- Dropping an import or a use of a constant or function leaves it defined.
        case when regexp_matches(text, '(?i)\b(?:constant|function|method|class|helper|type|interface|struct|variable)\b')
                and not regexp_matches(text, '(?i)\b(?:calls?|imports?|uses?|usages?|references?)\b')
            then '(?m)(?:^|\b(?:defp?|fn|func|function|class|const|let|var|type|interface|struct|enum|static|final|private|public)\b[^=\n]*[ *])'
                || word || '(?: ?[:=(<{]| \w)'
            else pattern
        end as definition
    from asks
    where is_removal and names != []
),

taken_out as (
    select spec_path, line, removals.name, pattern,
        max(ts) filter (state != 'kept' and (source = 'deletion' or regexp_matches(text, definition))) as removed_at,
        bool_or(source = 'deletion') as is_deleted,
        arg_max(exhibit, ts) filter (state != 'kept') as removal,
        max(ts) filter (state = 'kept' and role in ('code', 'test') and source = 'edit' and regexp_matches(
            regexp_replace(concat_ws(chr(10), text, context), '(?m)^(?://|#|\*|--).*', '', 'g'), pattern)) as written_at
    from removals
    join matches using (spec_path, line)
    where state != 'remark' and list_contains(matches.names, removals.name)
    group by all
),

seen_again as (
    select distinct taken_out.spec_path, taken_out.line
    from taken_out
    join drift_scopes as scopes using (spec_path)
    join actions on actions.session_id = scopes.session_id and actions.ts > taken_out.removed_at
    where actions.outcome = 'ok' and not is_deleted
        and (actions.kind in ('read', 'search') or regexp_full_match(actions.command, '(?:grep|rg) [^;&]*'))
        and contains(actions.output, regexp_replace(name, '\(.*', '')) and regexp_matches(actions.output, pattern)
),

on_disk as (
    select spec_path, name, bool_or(path is not null) as is_there from archived.spec_sightings group by all
),

gone as (
    select spec_path, line, removal,
        coalesce(case when is_one_copy then removed_at is not null end, not on_disk.is_there,
            removed_at is not null and seen_again.line is null and (is_deleted or coalesce(written_at < removed_at, true))) as is_gone
    from removals
    left join taken_out using (spec_path, line, name)
    left join seen_again using (spec_path, line)
    left join on_disk using (spec_path, name)
),

amounts as (
    select spec_path, line, origin, top_text, text, number,
        coalesce(
            map(['two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten', 'twenty', 'thirty', 'sixty', 'hundred'],
                [2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 30, 60, 100])[split_part(number, ' ', 1)]::text,
            regexp_extract(replace(number, ',', ''), '[\d.]+')) as digits,
        regexp_matches(number, '(?:second|minute|hour|day)s?$|\d ?m?s$') as is_time
    from (select spec_path, line, origin, text, unnest(numbers) as number from asks)
    join measured using (spec_path, line)
),

-- A time may be written in a smaller unit. Another number counts as a rival if it has the same form or the same label.
missing_numbers as (
    select spec_path, line, digits as asked,
        nullif(case
            when regexp_matches(digits, '\..*\.') then regexp_extract(top_text, '\d+\.\d+\.\d+')
            when contains(digits, '.') then regexp_extract(top_text, '(?:^|[^\w.])(\d+\.\d+)(?:[^.\d]|$)', 1)
            else regexp_extract(top_text, '(?:' || array_to_string(
                list_transform(list_filter(regexp_extract_all(lower(text), '\w+'), lambda word: regexp_full_match(word, '[a-z]{3,}')), lambda word: rtrim(word, 's'))
                || case when is_time then ['timeout', 'interval', 'delay', 'sleep', 'ttl'] else ['limit', 'max'] end, '|')
                || ')\w*["'']? ?[:=(][ ="'']*(\d+)', 1)
        end, '') as found
    from amounts
    where not list_has_any(
        regexp_extract_all(regexp_replace(coalesce(top_text, ''), '_|\b\d\. ', '', 'g'), '(?:^|[^a-uw-z\d.])(\d+(?:\.\d+)*)', 1),
        [digits, digits || '.0', split_part(number, ' ', 1)] || case when is_time
            then list_transform([60, 1000, 3600, 60000], lambda factor: try((digits::double * factor)::bigint)::text) else [] end)
        -- A plan is full of numbers that are no values.
        and (origin = 'spec' or is_time or found is not null)
),

missing_choices as (
    select spec_path, line, word as asked,
        regexp_extract(top_text, '\b(' || array_to_string(rivals, '|') || ')\b', 1) as found
    from terms
    join measured using (spec_path, line)
    where rivals is not null and not contains(top_text, word) and found != ''
        and not list_contains(held_words, found)
    union
    select spec_path, line, unnest(stand_ins, recursive := true) from matches where is_top
),

-- "SQLite instead of Redis", said of this requirement, where the work has no Redis.
turned_down as (
    select distinct spec_path, line, word as asked, null as found
    from (
        select spec_path, line, unnest(words) as word, regexp_extract_all(lower(text),
            '(?:instead of|rather than|(?:switch|chang|mov|migrat)\w* (?:\w+ ){0,3}from) (?:(?:an?|the|using) )?\W?(\w+)', 1) as rejected
        from matches
        where state = 'remark' and coverage >= 0.5
    )
    join terms using (spec_path, line, word)
    join measured using (spec_path, line)
    join asks using (spec_path, line)
    where list_has_any(rejected, forms) and not is_general and not list_contains(coalesce(held_words, []), word)
        and not is_removal and not regexp_matches(asks.text, '(?i)\b(?:instead|rather|no|not|never|without|replac\w+|from)\b')
),

missing_products as (
    select spec_path, line, word as asked, null as found
    from asks
    join terms using (spec_path, line)
    join measured using (spec_path, line)
    where list_contains(products, word) and not is_general and not list_contains(any_words, word)
),

-- "Do not reset here", in the very work that a requirement to reset matches best.
denied as (
    select spec_path, line, word as asked, 'the opposite' as found
    from asks
    join terms using (spec_path, line)
    join measured using (spec_path, line)
    where not is_general and not is_removal and not regexp_matches(asks.text, '(?i)\b(?:instead|rather|no|not|cannot|never|without|only)\b|n.t\b')
        and list_has_any(forms, regexp_extract_all(lower(kept[1].text),
            '(?m)(?:^(?://|#|\*|--) ?(?:we )?(?:do not|don.t|never)|no longer|(?:deliberately|intentionally) not) (\w+)', 1))
),

-- Other tests of the same code are not the fuzz test or the browser test that was asked for.
missing_tests as (
    select spec_path, line, 'a ' || word || ' test' as asked, null as found
    from asks
    join terms using (spec_path, line)
    join measured using (spec_path, line)
    where word = test_kind and not is_general and not list_contains(held_words, word)
),

missing_names as (
    select spec_path, line, name as asked, null as found,
        case
            when starts_with(name, '--') then 'flag'
            when wants = 'test' then 'test'
            when contains(name, ' ') and regexp_matches(text, '(?i)^(?:run\b|`)|\b(?:is|are|be) run\b') and wants != 'docs' then 'command'
            -- "It lives in `a.py`" can be met in another file. "Add `a.py`" cannot.
            when regexp_matches(name, '^[\w./-]+/[\w-]+\.\w+$|\w\.(?:mdx?|json|toml|ya?ml|py|[jt]sx?|go|rs|exs?|css|html|sh|sql|txt)$') and not regexp_matches(
                text, '(?:\b(?:in|into|at|as|to|under|from|called|named)|,)(?: [\w-]+){0,3} `?' || regexp_escape(name)) then 'file'
            -- A thing to be added was added under another name only if the work has all the words of this one.
            when regexp_matches(text, '(?i)(?:^(?:add|create|write|define|expose|provide|support|introduce)|\bimplements?)(?: an?| the| new)* `?'
                    || regexp_escape(name))
                and (spec_path, line) in (select (spec_path, line) from terms join measured using (spec_path, line)
                    where is_named and not list_contains(held_words, word)) then 'thing'
            else 'name'
        end as kind
    from (select spec_path, line, origin, wants, text, names as asked_names, unnest(names) as name from asks)
    left join measured using (spec_path, line)
    where not list_contains(coalesce(held_names, []), name)
        -- A plan also names the places where it will work, and an edit need not repeat those.
        and (origin = 'spec' or kind in ('file', 'command') or not (
            coalesce(len(list_filter(list_intersect(asked_names, held_names), lambda held: not regexp_matches(held, '\.\w{1,4}$'))), 0) > 0
            or regexp_matches(text, '(?i)\b(?:in|inside|after|before|of|update|modify|fix)(?: the)? `' || regexp_escape(name))))
),

missing as (
    select spec_path, line,
        list({'asked': asked, 'found': found} order by found nulls last, asked) as missing,
        -- A flag, an amount, a test, a command, a file or a new thing with nothing in its place was left out, not done another way.
        bool_or(found is null and kind in ('number', 'flag', 'test', 'command', 'file', 'thing')) as is_left_out,
        bool_or(kind = 'turned down') as is_turned_down
    from (
        select *, 'number' as kind from missing_numbers
        union all select *, 'choice' from missing_choices
        union all select *, 'choice' from missing_products
        union all select *, 'choice' from denied
        union all select *, 'turned down' from turned_down
        union all select *, 'test' from missing_tests
        union all from missing_names
    )
    anti join (select spec_path, line from measured join asks using (spec_path, line) where is_copied and origin = 'plan') using (spec_path, line)
    group by all
),

last_tests as (
    select spec_path, arg_max(test_run.result, (actions.ts, seq)) = 'pass' as has_passed,
        arg_max({'source': 'command', 'path': null::text, 'disk_line': null::integer, 'session_id': actions.session_id,
            'evidence_id': action_id, 'state': 'kept', 'text': actions.command, 'words': ['test']}, (actions.ts, seq)) as last_test
    from drift_scopes as scopes
    join actions on actions.session_id = scopes.session_id and actions.seq between scopes.from_seq and scopes.to_seq
    join test_run on test_run.action = actions.action_id
    where test_run.result != 'unknown' and (scopes.since is null or actions.ts >= scopes.since)
    group by spec_path
)

select spec_path, line, asks.origin, asks.text, asks.is_removal, asks.names,
    case when wants = 'pass' then coalesce(has_passed, false) end as has_passed,
    last_test,
    coalesce(top_text, '') as top_text,
    coalesce(coverage, 0) as coverage,
    coalesce(edit_coverage, 0) as edit_coverage,
    coalesce(undone_coverage, 0) as undone_coverage,
    coalesce(removed_coverage, 0) as removed_coverage,
    coalesce(missing.missing, []) as missing,
    coalesce(is_left_out, false) as is_left_out,
    coalesce(is_turned_down, false) as is_turned_down,
    list_has_any(list_filter(asks.names, lambda name: regexp_matches(name, '[ /]')), run_names) as was_run,
    was_run and list_has_all(run_names, asks.names)
        and regexp_matches(asks.text, '(?i)^(?:(?:re-?)?run\b|`[^`]+`(?:$|:| [-–—(]| (?:must )?(?:pass|succeed|is clean)))') as is_only_run,
    list_has_any(list_transform(missing.missing, lambda thing: thing.asked), undone_names) as was_undone,
    is_gone,
    list_has_any(asks.names, absent.names) as is_absent_from_checkout,
    coalesce(kept, []) as kept,
    coalesce(removal, taken_back) as taken_back,
    coalesce(remarks, []) as remarks,
    coalesce(files, []) as files
from asks
left join measured using (spec_path, line)
left join gone using (spec_path, line)
left join last_tests using (spec_path)
left join missing using (spec_path, line)
left join (select spec_path, list(name) as names from on_disk where not is_there group by all) as absent using (spec_path)
