-- Gives messages their new author. The queue's copy of a text stays out of sight only while its kind is "unqueued".
delete from archived.messages as copy using changed as new
where copy.row_id = new.row_id and copy.kind = 'unqueued' and new.kind <> 'unqueued' and exists (
    from archived.messages as logged
    where logged.session_id = copy.session_id and logged.kind <> 'unqueued' and logged.text = copy.text
);
update archived.messages as old set author = new.author, kind = new.kind, text = new.text, likeness = new.likeness
from changed as new where old.row_id = new.row_id
