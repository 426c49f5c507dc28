-- All of the project in the variable `project`, teammates' rows included.
insert into doomed_sessions
select session_id, true from local_sessions where project = getvariable('project')
union
select session_id, true from teammates.sessions where project = getvariable('project');

insert into doomed_ids
select note_id from added.notes where project = getvariable('project')
union all
select {ENTRY_ID} from teammates.ledger where project = getvariable('project')
union all
select {KEY_ID} from teammates.knowledge where project = getvariable('project');
