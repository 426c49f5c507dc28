-- One row per project (NULL for entries of every project), with the text of its file in the hook index.
-- The caps bound a hook's time however long the history is.
-- internal
with entry_lists as (
    select
        project,
        max_by(
            {
                'key': key, 'content': content, 'keywords': array_to_string(paths, ' '), 'kind': kind,
                'epoch': coalesce(epoch(ts), 0), 'confirmed_epoch': confirmed_epoch, 'session_count': session_count,
                'is_recovery': is_recovery, 'is_quick_success': is_quick_success, 'helpful': helpful, 'harmful': harmful
            },
            (confirmed_epoch, key),
            3000
        ) as found
    from knowledge_standing
    where status = 'active'
    group by project
),

latest_fixes as (
    select
        project,
        signature,
        arg_max(
            {
                'signature': signature, 'error': error, 'message': message, 'subject': subject, 'runner': runner,
                'place': place, 'signatures': signatures, 'command': command, 'change': change, 'epoch': coalesce(epoch(ts), 0)
            },
            (ts, change)
        ) as fix
    from fixes
    where not is_silenced
    group by project, signature, subject, runner
),

fix_lists as (
    select project, max_by(fix, (fix.epoch, signature, fix.subject, fix.runner), 3000) as found from latest_fixes group by project
),

bead_lists as (
    select
        project,
        is_open,
        max_by(
            {'id': id, 'title': case when is_open then title end, 'epoch': coalesce(epoch(last_active_at), 0)},
            (last_active_at, id),
            1000
        ) as found
    from bead_states
    where title is not null or not is_open
    group by project, is_open
),

parts as (
    select project, 'entries' as name, to_json(found) as found from entry_lists
    union all
    select project, 'fixes', to_json(found) from fix_lists
    union all
    select project, 'beads', to_json(found[:20]) from bead_lists where is_open
    union all
    select project, 'closed_beads', to_json(found) from bead_lists where not is_open
)

select project, string_agg(name || ' ' || found, chr(10) order by name) as known
from parts
group by project
