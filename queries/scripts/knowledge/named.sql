-- The entry that has a key, and then those that once had it.
select {columns} from knowledge
where key = $key or key in (select key from knowledge_aliases where alias in ($key, $retired))
order by key <> $key, key
