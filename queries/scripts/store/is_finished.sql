-- Whether the store was derived to the end.
select exists (from archived.settings where name = 'fingerprint')
    and not exists (from archived.settings where name = 'outdated' and value <> '[]')
    and not exists (from archived.stale_sessions)
    and not exists (from archived.stale_projects)
