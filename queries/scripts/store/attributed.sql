-- One message of a format 1 store to which the reader may give another author.
select row_id, session_id, thread, ts, author, kind, text, flags
from archived.messages
where kind in ('prompt', 'queued', 'unqueued', 'injected', 'delegation')
    and regexp_matches(left(text, 300) || coalesce(flags::text, ''), '<|^Tool loaded|^Operation stopped|(?i)session|coordinator|peer')
    or author = 'human' and kind in ('prompt', 'queued', 'unqueued') and contains(text, '<pasted_content')
