-- Entries that were given to the store: by `etl remember`, or read from a knowledge.jsonl.
create table added.notes (
    note_id text not null,
    project text,               -- NULL: the note belongs to every project
    origin text not null,       -- remember or import
    type text not null,
    kind text,
    content text not null,
    source text not null,
    tags text[] not null,
    bead text not null,
    ts timestamp not null,
    file_key text,              -- the key that an imported line came with
    file text,
    line integer
);

-- A verdict of `etl review`, one row for each claim of the entry. It repeats the claim, so that it still
-- holds when changed rules word the claim differently or no longer find it.
create table added.knowledge_reviews (
    claim_id text not null,
    project text,
    session_id text,
    evidence_id text,
    ts timestamp,
    type text not null,
    kind text,
    content text not null,
    source text not null,
    basis text not null,
    verdict text not null,      -- accepted or rejected
    edited_content text,
    edited_type text,
    reviewed_at timestamp not null
);

-- Every key ever issued, tied to the claim that it was issued for.
create table added.knowledge_keys (
    key text not null,
    project text,
    type text not null,
    claim_id text not null,
    session_id text,
    evidence_id text,
    position bigint not null    -- order of issue: when entries merge, the oldest key stays
);

-- The lines that `etl export knowledge` wrote, which are the only ones that it may change or take out.
create table added.exported_lines (
    line_hash text not null,
    project text,
    key text not null,
    exported_at timestamp not null
);

-- The config file's additions to the tag table, kept here so that the views work from plain DuckDB.
create table added.tag_words (
    tag text not null,
    word text not null
);
