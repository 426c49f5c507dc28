-- One row: the name under which this store's own rows stand beside those of teammates.
-- internal
select max(value) as "user" from archived.settings where name = 'user'
