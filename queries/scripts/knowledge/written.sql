-- One line that an export wrote, with the present key of its entry.
select line_hash, coalesce(aliases.key, lines.key)
from added.exported_lines as lines left join knowledge_aliases as aliases on aliases.alias = lines.key
