-- Format 1: what was observed in transcripts. Rows are observations, so a thing that a fork copied has one in each
-- session; queries/resolve/ chooses among them.

create schema if not exists archived;
create schema if not exists added;
create schema if not exists teammates;

create table archived.settings (name varchar not null, value varchar not null);

create sequence archived.row_ids;

-- One transcript file. `position` and `checksum` cover the bytes read so far, after decompression and decoding.
create table archived.sources (
    source_id integer not null,
    path varchar not null,
    stamp varchar,
    position bigint not null,
    checksum bigint not null,
    state json not null,       -- what the reader needs to go on from `position`
    reader_version integer not null,
    generation integer not null, -- counts the times that the file was read from its start
    is_waiting boolean not null, -- it ends in half a line
    is_missing boolean not null
);

-- `clock` is the latest time seen so far in the thread: it follows the file's order where timestamps step back.
create table archived.messages (
    row_id bigint not null,
    source_id integer not null, generation integer not null, line integer not null, block integer not null,
    session_id varchar not null, thread varchar not null, is_nested boolean not null, ts timestamp, clock timestamp,
    cwd varchar, branch varchar, version varchar, entrypoint varchar,
    message_id varchar not null using compression zstd,
    likeness bigint not null,  -- equal for a message and its replay under a new uuid
    author varchar not null,
    kind varchar not null,
    text varchar not null using compression zstd,
    action_id varchar,
    question varchar,
    flags json
);

create table archived.calls (
    row_id bigint not null,
    source_id integer not null, generation integer not null, line integer not null, block integer not null,
    session_id varchar not null, thread varchar not null, is_nested boolean not null, ts timestamp, clock timestamp,
    cwd varchar, branch varchar, version varchar, entrypoint varchar,
    action_id varchar not null using compression zstd,
    tool varchar not null,
    kind varchar not null,
    input json not null using compression zstd,
    path varchar,
    response_key varchar       -- only for web searches, which are billed to their response
);

create table archived.results (
    row_id bigint not null,
    source_id integer not null, generation integer not null, line integer not null,
    session_id varchar not null, is_nested boolean not null, ts timestamp,
    action_id varchar not null using compression zstd,
    standing integer not null, -- 0 the call's own result, 1 a poll of it, 2 a notification, 3 still pending
    outcome varchar not null,
    output varchar not null using compression zstd,
    exit_code bigint,
    searches bigint,
    result json using compression zstd
);

create table archived.usage (
    source_id integer not null, generation integer not null, line integer not null, block integer not null,
    session_id varchar not null, thread varchar not null, is_nested boolean not null, ts timestamp, clock timestamp,
    cwd varchar, branch varchar, version varchar, entrypoint varchar,
    response_key varchar not null using compression zstd,
    api_id varchar not null using compression zstd,
    has_request_id boolean not null,
    kind varchar not null,
    model varchar,
    input_tokens bigint not null, output_tokens bigint not null,
    cache_write_tokens bigint not null, cache_write_1h_tokens bigint not null, cache_read_tokens bigint not null,
    web_searches bigint not null,
    speed varchar, geo varchar, service_tier varchar, stop_reason varchar,
    reported_cost_usd double,
    raw json using compression zstd
);

create table archived.events (
    source_id integer not null, generation integer not null, line integer not null,
    session_id varchar not null, ts timestamp, kind varchar not null, value json not null
);

-- Every record (with its time), call and response of a session, as a hash of its id. A record's parent is given only
-- where it is not the record before; one without a parent names itself.
create table archived.occurrences (
    source_id integer not null, generation integer not null, line integer not null,
    session_id varchar not null, thing ubigint not null, parent ubigint, ts timestamp
);

-- Which files hold a session, so that work on a few sessions skips the rows of all other files. One row for each load.
create table archived.session_sources (
    session_id varchar not null, source_id integer not null, row_count bigint not null
);

create table archived.issues (
    source_id integer not null, generation integer not null, line integer,
    kind varchar not null, detail varchar not null
);

-- The repository of a working directory, kept because a worktree may be gone by the next run.
create table archived.folders (cwd varchar not null, root varchar not null, worktree varchar not null, remote varchar);

-- Work that a killed run leaves for the next.
create table archived.stale_sessions (session_id varchar not null, is_resolved boolean not null);
create table archived.stale_projects (project varchar);

create table archived.watched_files (path varchar not null, project varchar, stamp varchar not null);
