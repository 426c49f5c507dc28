-- One row per requirement in scope, with what its wording asks for: where the work must be (`wants`), the names and
-- numbers that it must hold, and the thing that must be gone if it asks for a removal.
-- internal
with worded as (
    select spec_path, line, origin, lead, code,
        requirement
            .regexp_replace('^\W{0,3}(?:(?:[Ss]tep|[Tt]ask) \d+|[A-Z]{1,5}-?\d+(?:\.\d+)*[*\]]*[.:)]|[A-Z]{1,5}-\d+|\d+(?:\.\d+)+|\d+[.)])[.:)*\]]*\s', '')
            .regexp_replace('^\W{0,2}(?:T\d{3}|[a-z]\))\W{0,2} (?:\[\w+\] )*', '')
            .regexp_replace('(?i)\(?\b(?:lines?|steps?|items?|phases?|sections?|§) ?~?\d+(?:[-–.]\d+)?\)?|\*\*|\[[ x]\]', '', 'g')
            .regexp_replace('(`[\w.]+[a-z?!])/\d`', '\1`', 'g')
            .regexp_replace('\b(?:MUST|SHALL|SHOULD|MAY)\b', 'must', 'g')
            .regexp_replace('(?i)\bpull[- ]request', 'pullrequest', 'g')
            .regexp_replace('(?i)\bcommand[- ]line', 'commandline', 'g')
            .regexp_replace('(?i)\b(?:tim(?:es?|ed|ing) out|gives? up after)\b', 'timeout', 'g')
            .trim() as text
    from drift_requirements
    where is_in_scope
),

-- Examples, comparisons and the thing being replaced need not be found in the work.
narrowed as (
    select *,
        regexp_replace(text, '`[^`]*`', 'it', 'g') as prose,
        text
            .regexp_replace('(?i)\b(?:such as|e\.g\.,?|for example,?|like|same (?:\w+ ){1,2}(?:as|that)|existing|instead of|rather than'
                || '|no longer \w+|without|no|not|never|replaces?|replacing|renames?)(?: (?:[\w-]+ ){0,2}?)(?:`[^`]*`|"[^"]*")', ' ', 'g')
            .regexp_replace('(?i)(?:`[^`]*`|"[^"]*") ?(?:→|->|(?:is|are|be) (?:replaced|renamed))|\bfrom (?:`[^`]*`|\S+) to\b', ' ', 'g')
            as binding,
        regexp_matches(text, '(?i)^(?:remove|delete|drop|get rid of)\b|\b(?:is|are|be|been|gets?) (?:removed|deleted|dropped|gone)\b'
            || '|\bno longer exists?\b') as is_removal
    from worded
),

named as (
    select *,
        flatten(list_transform(regexp_extract_all(binding, '`([^`]+)`', 1), lambda name: string_split(name, ' && ')))
            || regexp_extract_all(regexp_replace(binding, '`[^`]*`', ' ', 'g'), '["“]([^"”]{2,60})["”]', 1)
            || regexp_extract_all(regexp_replace(binding, '`[^`]*`|["“][^"”]*["”]', ' ', 'g'),
                '(?:^|[\s(])(--[a-z][\w-]+|[\w./-]*\w\w\.(?:md|json|toml|ya?ml|py|[jt]sx?|go|rs|exs?|css|html|sh|sql)\b'
                || '|[a-z]{2,}[A-Z][a-z]\w+|\w+_\w+)', 1) as names,
        binding
            .regexp_replace('`v?(\d[\d.]*) ?([a-z%]*)`', '\1 \2', 'g')
            .regexp_replace('`[^`]*`|["“][^"”]*["”]', ' ', 'g')
            -- How many tests or files there are to be is written nowhere in them.
            .regexp_replace('\b\d+ (?:\w+ )?(?:tests|cases|scenarios|sections|steps|functions|methods|places)\b', ' ', 'g') as counted
    from narrowed
)

select spec_path, line, origin, text, binding, code, is_removal,
    -- The file that a step is about opens it, or stands in a heading above it.
    coalesce(
        nullif(regexp_extract(text, '^`?((?:[\w.-]+/)*[\w.-]*\w\.[a-z]{1,4})`?(?::| [-–—] | \(|$)', 1), ''),
        regexp_extract_all(lead, '(?:^|[\s`(])((?:[\w.-]+/)+[\w.-]*\w\.[a-z]{1,4}|[\w.-]*\w\.(?:md|py|[jt]sx?|go|rs|exs?))\b', 1)[-1]
    ) as home,
    case
        when regexp_full_match(prose, '(?i)(?:(?:make sure|ensure|verify|that|all|the|existing|current|new|and|unit|full|whole) )*'
            || '(?:tests?|(?:test )?suite) (?:(?:must|still|all|continues?|to|is|are|stays?|remains?) )*(?:pass(?:es|ing)?|green)\W*')
            then 'pass'
        when regexp_matches(text, '(?i)\b(?:readme|changelog|release notes)\b|^(?:the )?(?:[\w-]+ )?(?:docs|documentation|guide|faq|manual)\b'
            || '|\bin the (?:docs|documentation)\b')
            or regexp_matches(prose, '(?i)^document\b|\b(?:is|are|be) documented\b') and not regexp_matches(prose, '(?i)comment|docstring|help')
            then 'docs'
        when regexp_matches(prose, '(?i)^(?:(?:add|write|create|there (?:is|are)) )?(?:(?:an?|the|new|\d+) )*(?:[\w-]+ ){0,2}'
                || '(?:tests|benchmarks?)\b|^(?:(?:add|write|create) )?(?:an?|one|\d+) (?:[\w-]+ ){0,2}test\b|\b(?:covered by|has|have) (?:[\w-]+ ){0,2}tests?\b')
            and not regexp_matches(prose, '(?i)\b(?:pass(?:es)?|green)\W*$|^\W*(?:run|it)\b') then 'test'
        else 'any'
    end as wants,
    lower(regexp_extract(text, '(?i)\b(readme|changelog)\b|^\W*(?:[\w.-]+/)*([\w-]+\.md)\b', 0)
        .regexp_extract('[\w.-]+$')) as document,
    case when wants = 'test' then lower(regexp_extract(prose, '(?i)(\w+)[ -](?:tests?|benchmarks?)\b', 1)) end as test_kind,
    list_filter(names, lambda name: regexp_matches(name, '\pL') and not regexp_full_match(name, 'v?\d[\d.]* ?[a-z%]*'))
        as names,
    -- A library or a product is often named with no backticks: "cached in Memcached", "uses libsodium".
    list_transform(
        regexp_extract_all(counted, '\b(?:in|with|on|over|through|by|via|uses?|using) ([A-Z][a-z]\w+)\b', 1)
            || regexp_extract_all(counted, '\b(?:uses?|using|via|(?:backed|powered) by|built (?:on|with)) ([a-z]\w+)(?:[.,;]|$| (?:as|for|to)\b)', 1),
        lambda word: lower(word))
        || regexp_extract_all(lower(counted), '\b(\w+) (?:library|crate|gem|framework)\b', 1) as products,
    regexp_extract_all(lower(counted),
        '(?:^|[\s(])(v\d+(?:\.\d+)+|\d+(?:[.,]\d+)*(?: ?[a-z%]+)?|(?:two|three|four|five|six|seven|eight|nine|ten|twenty|thirty|sixty|hundred)'
        || ' (?:(?:milli)?seconds|minutes|hours|days|times|retries|attempts|characters|lines|pixels|percent))', 1) as numbers
from named
