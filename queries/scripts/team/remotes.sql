-- The remote that anyone knows for a folder.
select root, sent_project from teammates.sessions where sent_project <> root
union
select root, remote from archived.folders where remote is not null
order by all
