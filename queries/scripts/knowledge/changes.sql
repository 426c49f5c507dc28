-- One change of a fix, in order.
select path, command, list((old_text, new_text) order by position)
from fix_steps left join action_hunks using (action_id)
where failure_id = ? and role = 'changed'
group by action_id, seq, path, command order by seq
