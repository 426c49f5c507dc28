-- One row per requirement and distinct word of it, with the spellings that count as that word in the work.
-- Identifiers are split into words.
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

vocabulary as materialized (
    select distinct on (word) * exclude (spec_path) from (from spec_word union all from plan_word) semi join asked using (word)
),

terms as (
    select spec_path, line, coalesce(stem, word) as root, min(word) as word, bool_or(part = 'name') as is_named,
        -- Where the work must be is checked apart from its words.
        bool_and(part = 'all' or (wants = 'test' and root = 'test') or (wants = 'docs' and root in ('readm', 'changelog', 'doc', 'document')))
            as is_place,
        bool_or(list_contains(products, word)) as is_product
    from asked
    left join vocabulary using (word)
    where is_filler is not true and regexp_matches(word, '..|\d')
    group by spec_path, line, root
)

select spec_path, line, word, is_named, is_place or is_general is true as is_general,
    case when not is_everyday or is_named or is_product then rivals end as rivals,
    is_library is true as is_library,
    coalesce(forms, [word]) as forms
from terms
left join vocabulary using (word)
