-- One row per requirement and distinct word of it, with the spellings that count as that word in the work.
-- Identifiers are split into words. Spelling the forms out here spares stemming the far larger other side.
-- internal
with asked as (
    select distinct spec_path, line, part, wants, products, lower(unnest(regexp_extract_all(
        regexp_replace(piece, '([A-Z])([A-Z][a-z]{2})', '\1 \2', 'g'), '\p{Lu}*[\p{Ll}\p{Lo}]+|\p{Lu}+|\d+(?:\.\d+)*'))) as word
    from (
        select spec_path, line, wants, products, unnest(['all', 'prose', 'name']) as part, unnest([
            case when is_removal then text else binding end,
            regexp_replace(case when is_removal then text else binding end, path, ' ', 'g'),
            regexp_replace(array_to_string(names || list_transform(numbers, lambda number: split_part(number, ' ', 1)), ' '), path, ' ', 'g')
        ]) as piece
        -- A path says where, not what: any change to that file would hold its words.
        from (select *, '[\w./-]*\w\.(?:mdx?|json|toml|ya?ml|py|[jt]sx?|go|rs|rb|java|exs?|css|html|sh|sql)\b' as path from drift_asks)
    )
),

vocabulary as materialized (from drift_vocabulary),

stems as materialized (
    select word,
        word.regexp_replace('^(.{2,})ie[sd]$', '\1y')
            .regexp_replace('^(.{2,}[^sui])s$', '\1')
            .regexp_replace('^(.{3,}?)(?:ing|ed)$|^(.{4,}?)(?:ly)$', '\1\2')
            .regexp_replace('^(.{4,}?)(?:ation|ion|er|or|ment)$', '\1')
            .regexp_replace('^(.{3,})e$', '\1')
            .regexp_replace('^(.{2,})(?:(b)b|(d)d|(g)g|(m)m|(n)n|(p)p|(r)r|(t)t)$', '\1\2\3\4\5\6\7\8\9') as stem
    from (select word from asked union select word from vocabulary)
),

known as (
    select stem,
        bool_or(kind = 'general') as is_general,
        flatten(list(others) filter (kind = 'synonym')) as synonyms
    from vocabulary
    join stems using (word)
    group by stem
),

terms as (
    select spec_path, line, stem, min(word) as word, bool_or(part = 'name') as is_named,
        -- Where the work must be is checked apart from its words.
        bool_and(part = 'all' or (wants = 'test' and stem = 'test') or (wants = 'docs' and stem in ('readm', 'changelog', 'doc', 'docu', 'document')))
            as is_place,
        bool_or(list_contains(products, word)) as is_product
    from asked
    join stems using (word)
    where word not in (select word from vocabulary where kind = 'filler') and regexp_matches(word, '..|\d')
    group by all
)

select spec_path, line, terms.word, is_named, is_place or terms.word in (select word from vocabulary where kind = 'general')
        -- To confirm is how a thing is worded. A confirmation is a thing.
        or coalesce(known.is_general and not regexp_matches(terms.word, '(?:ion|ment|[eo]r)s?$'), false) as is_general,
    -- A library whose name is an everyday word has rivals only where it is meant as a name.
    case when terms.word not in ('requests', 'click', 'express', 'moment') or is_named or is_product
        then list_filter(rivals.others, lambda other: other != terms.word
            and other not in ('requests', 'click', 'express', 'moment')) end as rivals,
    coalesce(rivals.kind = 'library', false) as is_library,
    case when regexp_matches(stem, '^\d') then [stem] else list_distinct(
        [terms.word, regexp_replace(stem, 'y$', 'ies'), regexp_replace(stem, 'y$', 'ied')]
        || list_transform(['', 'e', 's', 'es', 'ed', 'ing', 'ings', 'er', 'ers', 'or', 'ors', 'ion', 'ions', 'ation', 'ations',
            'ate', 'ly', 'ely', 'ment', 'ments', 'ement', 'able', 'ible', 'ence'], lambda ending: stem || ending)
        || list_transform(['ed', 'ing', 'er'], lambda ending: stem || right(stem, 1) || ending)
        || flatten(list_transform(coalesce(known.synonyms, []), lambda other: [other, other || 's'])))
    end as forms
from terms
left join known using (stem)
left join (from vocabulary where kind in ('rival', 'library')) as rivals using (word)
