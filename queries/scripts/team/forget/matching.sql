-- The records that match the variable `pattern`. A session goes whole if the name of its folder, project, branch or
-- file matches, since each of its records repeats that name.
create or replace temp macro holds(value) as coalesce(regexp_matches(folded(value::text), getvariable('pattern')), false);

insert into doomed_sessions
with places (session_id, source_id, cwd, branch) as (
    select session_id, source_id, cwd, branch from archived.messages
    union select session_id, source_id, cwd, branch from archived.calls
    union select session_id, source_id, cwd, branch from archived.usage
)

select session_id, true from places join archived.sources using (source_id)
where holds(cwd) or holds(branch) or holds(path)
union
select session_id, true from local_sessions where holds(session_id) or holds(project) or holds(root)
union
select session_id, true from teammates.sessions
where holds(session_id) or holds(sent_project) or holds(project) or holds(root) or holds(cwd) or holds(branch)
union
select session_id, true from teammates.usage where holds(branch) or holds(entry_id)
union
select session_id, false from teammates.sessions where holds(title)
union
select state ->> 'session', false from archived.sources where holds(state -> 'queue');

insert into doomed_ids
select message_id from archived.messages where holds(text) or holds(question)
union all select action_id from archived.calls where holds(tool) or holds(input) or holds(path)
union all select action_id from archived.results where holds(output) or holds(result)
union all select {EVENT_ID} from archived.events where holds(value)
union all select note_id from added.notes as note where holds(content) or holds((tags, bead, file_key, file, project))
union all select {BEAD_ID} from archived.beads
    where list_bool_or(list_transform(
        [bead, title, parent, description, acceptance_criteria, spec_path, close_reason], lambda text: holds(text)
    ))
-- Facts and entries reword what they quote, so they can hold the text where their evidence does not.
union all select subject from local_facts where holds(array_to_string(arguments, chr(10)))
union all select unnest([claim_id, evidence_id, edit_of]) from claims where holds(content)
union all select message_id from teammates.messages where holds(text) or holds(question)
union all select action_id from teammates.actions where holds(tool) or holds(input) or holds(output) or holds(path)
union all select {KEY_ID} from teammates.knowledge
    where holds(content) or holds(to_json([[sent_key, sent_project, bead], tags, paths, entities]))
union all select {ENTRY_ID} from teammates.ledger
    where holds(to_json([
        [id, sent_project, title, epic_id, original_description, acceptance_criteria, spec_path],
        [approach_taken, evaluation, ticket], files_changed, files_created, branches, pull_requests, key_decisions, lessons_learned,
        flatten(list_transform(commits, lambda made: [made.hash, made.message] || made.files))
    ]));

insert into doomed_things select fact_id from teammates.facts where holds(array_to_string(arguments, chr(10)));
