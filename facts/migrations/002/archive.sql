-- Format 2: the size of each tool result. etl/store/upgrading.py does the part that needs the reader.

alter table archived.results add column output_size bigint;

-- Format 1 noted how much it cut, which gives the size to within what was redacted and the lines saved from the middle.
update archived.results set output_size =
    length(regexp_replace(output, '\n\[… \d{1,15} characters cut …\]\n', ''))
    + coalesce(try_cast(regexp_extract(output, '\n\[… (\d{1,15}) characters cut …\]\n', 1) as bigint), 0);

-- Cowork's audit log is a copy, which gives way to the session's transcript.
create temp table audit_logs as
select source_id from archived.sources
where regexp_matches(path, '[/\\]audit\.jsonl(\.gz)?$') and (state ->> 'session') is null;
update archived.messages set is_nested = true where source_id in (from audit_logs);
update archived.calls set is_nested = true where source_id in (from audit_logs);
update archived.results set is_nested = true where source_id in (from audit_logs);
update archived.usage set is_nested = true where source_id in (from audit_logs);
drop table audit_logs;

-- The reader of each file, and what it decoded in neutral terms. etl/store/upgrading.py fills the old rows.
alter table archived.sources add column harness varchar;
update archived.sources set harness = 'claude-code';
alter table archived.calls add column decoded json using compression zstd;
alter table archived.results add column decoded json;
alter table archived.events add column decoded json using compression zstd;

-- A bundle of version 1 names no client.
alter table teammates.sessions add column harness text default 'claude-code';
