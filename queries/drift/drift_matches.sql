-- One row per requirement and passage that bears on it: the best few of each state, and the first to hold each name.
-- `coverage` is the share of the requirement's words, weighted by rarity, that the passage or its file holds.
-- internal
with passages as materialized (from drift_passages),

asks as materialized (from drift_asks),

terms as materialized (from drift_terms),

forms as (
    select distinct spec_path, word, unnest(forms) as form, false as is_rival from terms
    union all
    select distinct spec_path, word, unnest(rivals), true from terms where is_library
),

tokens as (
    select spec_path, passage_id, is_near, lower(unnest(list_distinct(regexp_extract_all(
        regexp_replace(text, '([A-Z])([A-Z][a-z]{2})', '\1 \2', 'g'), '\p{Lu}*[\p{Ll}\p{Lo}]+|\p{Lu}+|\d+(?:\.\d+)*')))) as form
    from (
        select spec_path, passage_id, false as is_near, concat_ws(' ', path, text) as text from passages where text is not null
        union all
        select spec_path, passage_id, true, context from passages where context is not null
    )
),

hits as materialized (
    select spec_path, passage_id, word, bool_and(is_near) as is_near,
        case when bool_and(is_rival) then min(form) end as stand_in,
        passages.state, passages.role, coalesce(passages.path, passages.passage_id::text) as file
    from (
        from tokens
        join forms using (spec_path, form)
        join (select spec_path, passage_id, state, role, path from passages) using (spec_path, passage_id)
        -- Where the work lacks a library, its rival shows the place where it would have been.
        qualify not is_rival or not bool_or(not is_rival and state = 'kept' and role != 'commit') over (partition by spec_path, word)
    ) as passages
    group by all
),

rarity as (
    select spec_path, word, 1 - 0.7 * ln(count(*)) / ln(any_value(total) + 1) as rarity
    from hits
    join (select spec_path, count(*) as total from passages where state = 'kept' group by all) using (spec_path)
    where state = 'kept'
    group by all
),

weights as materialized (
    select spec_path, line, word, weight / sum(weight) over requirement as weight,
        -- Work that lacks a name is reported for that. How much of the rest it holds tells a divergence from a gap.
        sum(weight) over requirement
            / sum(weight * case when rarity is null and (is_named or is_general) then 0.27 else 1 end) over requirement as allowance
    from (
        select *, coalesce(rarity, 1.5) * case when is_general then 0.25 else 1 end
            * case when is_named and rarity is not null then 1.7 else 1 end as weight
        from terms
        left join rarity using (spec_path, word)
    )
    window requirement as (partition by spec_path, line)
),

in_file as (
    select spec_path, line, state, file, sum(weight) as share
    from (select distinct spec_path, state, file, word from hits)
    join weights using (spec_path, word)
    group by all
),

in_passage as (
    select spec_path, line, state, role, file, passage_id, sum(weight) as share,
        case when state = 'kept' then any_value(allowance) else 1 end as allowance
    from hits
    join weights using (spec_path, word)
    where not is_near
    group by spec_path, line, state, role, file, passage_id
    -- Most pairs share one common word, and sorting them would be most of the work.
    having share >= case when state = 'remark' then 0.05 else 0.1 end
),

worded as (
    select spec_path, line, state, passage_id,
        (0.85 * in_passage.share + 0.15 * in_file.share) * allowance
            * case
                when wants != 'any' or document != '' or state != 'kept' or role in ('code', 'test') then 1
                -- A README that says so is a claim, unless saying so is what was asked for.
                when role = 'docs' and origin = 'spec' and spec_path in (select spec_path from passages where role = 'code')
                    and not regexp_matches(asks.text, '(?i)\b(?:doc|explain|describ|mention|guide|instruct|section|page|example|note|tell|credit)') then 0.35
                else 0.8
            end
            + case when origin = 'plan' and state = 'kept' and ends_with('/' || file, '/' || home) then 0.2 else 0 end as coverage
    from in_passage
    join in_file using (spec_path, line, state, file)
    join asks using (spec_path, line)
    where state = 'remark'
        or (wants in ('any', role) and contains(lower(file), document)
            and (role != 'plan' or contains(asks.text, parse_filename(file))))
),

-- A step that comes with its code is done as far as those lines are in the work.
quoted as (
    select spec_path, line, home, text, count(*) over (partition by spec_path, line) as total
    from (
        select distinct spec_path, line, home, unnest(string_split(regexp_replace(code, '(?m) (?://|#) .*|^\+|[ \t,;]', '', 'g'), chr(10))) as text
        from asks where not is_removal
    )
    where regexp_matches(text, '\w{3}.{5}|.{5}\w{3}') and not regexp_matches(text, '^(?://|-\w)')
),

copied as (
    select spec_path, line, arg_max(passage_id, (is_new, length(text), passage_id)) as passage_id,
        count(distinct text) / any_value(total) as coverage
    from (
        select spec_path, passage_id, path, is_new,
            unnest(string_split(regexp_replace(piece, '(?m) (?://|#) .*|[ \t,;]', '', 'g'), chr(10))) as text
        from (select *, unnest([true, false]) as is_new, unnest([text, context]) as piece from passages
              where state = 'kept' and role not in ('plan', 'commit') and spec_path in (select spec_path from quoted))
    )
    join quoted using (spec_path, text)
    where home is null or path is null or ends_with('/' || path, '/' || home)
    group by spec_path, line
    having bool_or(is_new) and coverage >= 0.4
),

scored as materialized (
    select spec_path, line, state, project, passage_id, copied.coverage is not null as is_copied,
        least(1, greatest(worded.coverage, 0.4 + copied.coverage / 2)) as coverage
    from worded
    full join (select *, 'kept' as state from copied) as copied using (spec_path, line, state, passage_id)
    join passages using (spec_path, state, passage_id)
    left join local_sessions using (session_id)
),

-- The work of many projects holds any few words by chance. One that matches little else of the spec hardly counts.
relevance as (
    select spec_path, project,
        0.4 + 0.6 * least(1, coalesce(sum(excess) / nullif(0.9 * max(sum(excess)) over (partition by spec_path), 0), 1)) ** 2 as relevance
    from (
        select spec_path, project, line, greatest(0, max(coverage) - 0.4) as excess
        from scored
        where state = 'kept' and project is not null
        group by spec_path, project, line
    )
    group by spec_path, project
),

best as materialized (
    from (
        select scored.* replace (coverage * coalesce(relevance, 1) as coverage)
        from scored
        left join relevance using (spec_path, project)
    )
    qualify row_number() over (partition by spec_path, line, state order by is_copied desc, round(coverage, 9) desc, passage_id)
        <= case when state = 'remark' then 20 else 5 end
),

shared_words as (
    select spec_path, line, passage_id, list(word order by word) filter (stand_in is null) as words,
        list({'asked': word, 'found': stand_in} order by word) filter (stand_in is not null) as stand_ins
    from best
    join terms using (spec_path, line)
    join hits using (spec_path, passage_id, word)
    where not is_near
    group by all
),

-- A name is held where every piece of it stands: `tool run --fast <dir>` needs tool, run and --fast.
names as materialized (
    select spec_path, line, wants, document, name,
        regexp_extract_all(name
            .regexp_replace('^<(\w+)>$', '\1')
            .regexp_replace('^(?:(?:uv|poetry|pipenv) run|npx|bunx|sudo|bundle exec|python3? -m) ', '')
            .regexp_replace('<[\w -]+>|\{\w+\}|\(.*\)|^\./', ' ', 'g'), '-{0,2}\w(?:[\w./-]*\w)?') as pieces,
        regexp_matches(text, '(?i)\b(?:comments?|docstrings?|doc)\b') as allows_comments
    from (select *, unnest(names) as name from asks)
),

-- A comment that mentions a name does not use it.
searched as materialized (
    select *, lower(whole) as folded, regexp_replace(whole, '(?m)^(?://|/?\*|# |-- ).*', '', 'g') as code
    from (select *, concat_ws(chr(10), path, text, context) as whole from passages)
    where state = 'remark' or role not in ('commit', 'plan')
),

candidates as materialized (
    select spec_path, passage_id, last_piece
    from (select distinct spec_path, lower(coalesce(pieces[-1], '')) as last_piece from names)
    join searched using (spec_path)
    where contains(folded, last_piece)
),

holders as (
    select names.spec_path, line, state, passage_id, name
    from names
    join candidates on candidates.spec_path = names.spec_path and last_piece = lower(coalesce(pieces[-1], ''))
    join searched using (passage_id)
    where (state = 'remark' or (wants in ('any', role) and contains(lower(coalesce(path, '')), document)))
        and list_bool_and(list_transform(pieces, lambda piece: case
            when regexp_full_match(name, '\S*/\S*') then contains(whole, piece)
            when allows_comments or len(pieces) > 1 or role not in ('code', 'test') or ends_with(path, '.md') then contains(folded, lower(piece))
            when piece = upper(piece) then contains(code, piece)
            when length(piece) < 5 then list_contains(regexp_extract_all(lower(code), '-*[a-z\d]+'), lower(piece))
                or (regexp_matches(piece, '[._/-]') and contains(code, piece))
            else contains(lower(code), lower(piece))
        end)) is not false
    qualify row_number() over (partition by names.spec_path, line, name, state, source order by ts desc, passage_id) <= 3
),

chosen as (
    select spec_path, line, passage_id, coalesce(best.coverage, 0) as coverage, coalesce(words, []) as words, stand_ins,
        coalesce(is_copied, false) as is_copied, coalesce(held.names, []) as names
    from best
    left join shared_words using (spec_path, line, passage_id)
    full join (select spec_path, line, passage_id, list(name) as names from holders group by all) as held
        using (spec_path, line, passage_id)
)

select chosen.*, passages.* exclude (spec_path, passage_id)
from chosen
join passages using (spec_path, passage_id)
