-- One rate card: a model's dollars per million tokens, for a period, a speed and a range of prompt sizes.
-- The cards of one name never overlap. Replaced whole when genai-prices or the configured prices change.
create table archived.prices (
    name text not null,
    speed text not null,
    valid_from timestamp not null,
    valid_until timestamp not null,
    prompt_above bigint not null,
    prompt_up_to bigint not null,
    input double not null,
    output double not null,
    cache_write double not null,
    cache_write_1h double not null,
    cache_read double not null,
    web_search double not null, -- dollars per search
    us_factor double not null,
    regional_factor double not null,
    source text not null
);

-- One commit as git described it: recorded by the post-commit hook, or looked up because a session made it.
create table archived.commits (
    project text not null,
    session_id text, -- null when the hook recorded it
    hash text not null,
    parents text not null,
    authored_at timestamp,
    committed_at timestamp,
    recorded_at timestamp,
    subject text not null,
    task text,
    files text[] not null,
    files_created text[] not null
);

-- One bead of a project's .beads/issues.jsonl, as last read. Beads that leave the file stay here.
create table archived.beads (
    project text not null,
    bead text not null,
    title text,
    type text,
    parent text,
    description text,
    acceptance_criteria text,
    spec_path text,
    closed_at timestamp,
    close_reason text
);

-- One outside source of the ledger and the version of it that was last read, so that it is not read again.
create table archived.ledger_sources (
    project text,
    source text not null,
    version text not null
);
