-- One row with three columns: the roots that were repositories on this disk, each with whether it had a remote; the
-- repositories that were read; and a hash of what the last joining was based on.
select
    (select list(distinct (root, remote is not null)) from archived.folders),
    (select list((project, root, remote, stamp, since) order by read_at, root) from archived.repositories),
    (select max(mark) from derived.joins_mark)
