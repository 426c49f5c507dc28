-- One row: the user name that this store's own rows carry, beside those of teammates.
-- internal
select max(value) as "user" from archived.settings where name = 'user'
