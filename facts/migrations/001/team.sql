-- One merged bundle that no newer one has wholly replaced. A NULL project is every project of its store.
create table teammates.bundles (
    bundle_id text not null, store_id text not null, "user" text not null, project text,
    created_at timestamp not null, with_text boolean not null
);

-- The rows of bundles, as docs/teams.md describes them. All that was sent is kept, so that a copy can step in when a
-- row is withdrawn. `project` is this store's name for `sent_project`. A row counts unless a better one of another
-- bundle has its id (`is_repeat`) or this store has read the thing itself (`is_local`).
create table teammates.sessions (
    bundle_id text not null, store_id text not null, "user" text not null, sent_project text, project text,
    is_repeat boolean not null default false, is_local boolean not null default false,
    session_id text not null, root text, cwd text, branch text, title text, started_at timestamp, ended_at timestamp,
    version text, entrypoint text
);

create table teammates.usage (
    bundle_id text not null, store_id text not null, "user" text not null, sent_project text, project text,
    is_repeat boolean not null default false, is_local boolean not null default false,
    response_id text not null, session_id text not null, entry_id text, thread text, task_id text, kind text,
    agent text, model text, ts timestamp, branch text, input_tokens bigint, output_tokens bigint,
    cache_write_tokens bigint, cache_write_1h_tokens bigint, cache_read_tokens bigint, web_searches bigint,
    speed text, geo text, service_tier text, stop_reason text, is_final boolean, reported_cost_usd double
);

create table teammates.facts (
    bundle_id text not null, store_id text not null, "user" text not null, sent_project text,
    is_repeat boolean not null default false, is_local boolean not null default false,
    fact_id ubigint not null, predicate text not null, arguments text[], confidence double, rule text,
    session_id text not null, ts timestamp
);

create table teammates.messages (
    bundle_id text not null, store_id text not null, "user" text not null, sent_project text,
    is_repeat boolean not null default false, is_local boolean not null default false,
    message_id text not null, session_id text not null, author text, kind text, text text using compression zstd,
    ts timestamp, thread text, seq bigint, task_id text, action_id text, question text
);

create table teammates.actions (
    bundle_id text not null, store_id text not null, "user" text not null, sent_project text,
    is_repeat boolean not null default false, is_local boolean not null default false,
    action_id text not null, session_id text not null, tool text, kind text, input json using compression zstd,
    outcome text, output text using compression zstd, ts timestamp, thread text, seq bigint, task_id text, path text,
    exit_code bigint
);

-- `key` is the key that the entry has here, unique among this store's, and NULL for an entry that does not count.
create table teammates.knowledge (
    bundle_id text not null, store_id text not null, "user" text not null, sent_project text, project text,
    key text, sent_key text not null, type text, content text, source text, tags text[], ts timestamp, bead text,
    confidence double, basis text, kind text, evidence_count bigint, session_count bigint, confirmed_at timestamp,
    paths text[], entities text[], sessions text[], evidence_ids text[]
);

create table teammates.ledger (
    bundle_id text not null, store_id text not null, "user" text not null, sent_project text, project text,
    id text not null, kind text, title text, title_source text, epic_id text, is_epic boolean, status text,
    started_at timestamp, completed_at timestamp, last_active_at timestamp, duration_seconds bigint,
    active_seconds bigint, responses bigint, unpriced_responses bigint, input_tokens bigint, output_tokens bigint,
    cache_write_tokens bigint, cache_read_tokens bigint, tokens_total bigint, cost_usd double, booked_under text,
    iterations bigint, files_changed text[], files_created text[],
    commits struct(hash text, message text, "timestamp" timestamp, files text[])[], branches text[],
    pull_requests text[], original_description text, acceptance_criteria text, spec_path text, approach_taken text,
    evaluation text, key_decisions text[], lessons_learned text[], sessions text[], harness text, model text,
    models text[], verification text, has_unbacked_test_claim boolean
);

-- The `ledger` rows of the work in which a teammate had a part, this store's own part included. Derived.
create table teammates.work as
select
    * exclude (bundle_id, store_id, sent_project),
    null::struct(
        "user" text, tokens_total bigint, cost_usd double, unpriced_responses bigint, active_seconds bigint,
        commits bigint
    )[] as shares
from teammates.ledger;

-- One session that `etl forget` removed, whole or in part.
create table added.forgotten_sessions (session_id text not null, is_whole boolean not null);

-- One record, call, response, fact or entry that `etl forget` removed, as a hash of its id. A fact's id is one.
create table added.forgotten_things (thing ubigint not null);
