-- Format 2: the size of each tool result.

alter table archived.results add column output_size bigint;

-- Format 1 noted how much it cut, which gives the size to within what was redacted and the lines saved from the middle.
update archived.results set output_size =
    length(regexp_replace(output, '\n\[… \d{1,15} characters cut …\]\n', ''))
    + coalesce(try_cast(regexp_extract(output, '\n\[… (\d{1,15}) characters cut …\]\n', 1) as bigint), 0);
