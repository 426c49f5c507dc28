-- One row per fact of any predicate. `subject` and `object` are its first two arguments, and `arguments` has them all.
select * from local_facts
