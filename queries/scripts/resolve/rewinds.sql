-- Finds the requests that /rewind took back, in the sessions of choose.sql.
-- The client deletes nothing: it goes on from an earlier record. Parallel calls, hooks, retries and compaction do that
-- too, so it is a rewind only where one request takes the place of another, and nothing later goes on from the old one.

create or replace temp table rewound_requests as
with records as materialized (
    select source_id, generation, session_id, line, thing, parent
    from archived.occurrences semi join files using (source_id) semi join touched using (session_id)
    where ts is not null
),
-- The records that name a parent, with that parent's line. It is 0 for a record that starts a conversation.
jumps as materialized (
    select
        child.source_id, child.generation, child.session_id, child.line,
        if(child.parent = child.thing, 0, max(earlier.line)) as from_line
    from records as child
    join records as earlier
        on earlier.source_id = child.source_id and earlier.generation = child.generation
        and earlier.thing = child.parent and earlier.line <= child.line
    group by child.source_id, child.generation, child.session_id, child.line, child.parent, child.thing
),
happenings as (
    select source_id, generation, session_id, line, ts, clock, message_id, author, kind
    from archived.messages semi join files using (source_id)
    where not is_nested and kind not in ('injected', 'output', 'interruption', 'unqueued')
    union all by name
    select source_id, generation, session_id, line, 'agent' as author
    from archived.calls semi join files using (source_id) where not is_nested
    union all by name
    select source_id, generation, session_id, line
    from archived.results semi join files using (source_id) where not is_nested
    union all by name
    select source_id, generation, session_id, line
    from archived.events semi join files using (source_id) where kind = 'compaction'
),
lines as (
    select
        source_id, generation, session_id, line, max(ts) as ts, max(clock) as clock,
        bool_or(author = 'agent') as is_work, bool_or(kind = 'prompt') as is_prompt,
        bool_or(kind in ('command', 'shell')) as is_command
    from happenings
    group by all
),
-- A command that the agent does nothing about, such as /model, is passed over.
turns as materialized (
    select *, coalesce(is_prompt or is_command, false) as is_typed
    from lines
    qualify not coalesce(is_command, false) or is_prompt
        or lead(is_work) over (partition by source_id, generation, session_id order by line)
),
replacements as materialized (
    select jumps.source_id, jumps.generation, jumps.session_id, from_line, old.line as first_line, jumps.line
    from jumps
    asof join turns as old
        on old.source_id = jumps.source_id and old.generation = jumps.generation and old.session_id = jumps.session_id
        and old.line > from_line
    asof join turns as new
        on new.source_id = jumps.source_id and new.generation = jumps.generation and new.session_id = jumps.session_id
        and new.line >= jumps.line
    -- A replayed history has its old times.
    where old.is_typed and new.is_typed and old.line < jumps.line and new.ts > old.ts and new.ts >= new.clock
),
-- Where the agent's own records name no parent, a prompt without one says nothing.
unchained as (
    select source_id, generation
    from turns left join jumps using (source_id, generation, session_id, line)
    where is_work
    group by all
    having bool_or(from_line = 0)
),
abandoned as (
    from replacements as span
    anti join unchained
        on from_line = 0 and unchained.source_id = span.source_id and unchained.generation = span.generation
    anti join jumps as later
        on later.source_id = span.source_id and later.generation = span.generation and later.line > span.line
        and later.from_line >= span.first_line and later.from_line < span.line
    -- The skipped lines were not taken back if they are a parallel branch, as when one session runs in two terminals.
    anti join replacements as other
        on other.source_id = span.source_id and other.generation = span.generation
        and other.first_line <= span.from_line and other.line > span.from_line and other.line <= span.first_line
),
by_session as (
    select said.session_id, message_id, bool_or(span.line is not null) as is_abandoned
    from happenings as said
    left join abandoned as span
        on span.source_id = said.source_id and span.generation = said.generation and span.session_id = said.session_id
        and said.line >= span.first_line and said.line < span.line
    where author = 'human' or kind = 'plan'
    group by all
)
-- A request counts as rewound only if every fork that holds it took it back.
select message_id as task_id from by_session group by message_id having bool_and(is_abandoned);
