-- One row per spec and successful change to a file, by a tool or through the shell, numbered in order by `step`.
-- The operation is edit, write, delete, restore (uncommitted changes thrown away), stash, unstash, commit, revert (of the
-- commit that `new_text` names, as a commit's own `new_text` is its hash), or run for any other command.
-- internal
with done as materialized (
    select scopes.spec_path, scopes.root, actions.session_id, actions.action_id, actions.kind,
        actions.command as script, actions.path, actions.cwd, actions.ts, actions.seq
    from drift_scopes as scopes
    join actions on actions.session_id = scopes.session_id and actions.seq between scopes.from_seq and scopes.to_seq
    where actions.outcome = 'ok' and actions.kind in ('edit', 'write', 'shell')
        and (scopes.since is null or actions.ts >= scopes.since)
),

by_tool as (
    select spec_path, root, session_id, action_id, ts, seq, position, cwd, path, kind as operation, old_text, new_text
    from done join action_hunks using (action_id, session_id)
),

commands as (
    select done.* exclude (path, cwd), command.position, coalesce(command.cwd, done.cwd) as cwd,
        command.program, command.args, command.stdin, coalesce(command.writes, []) as writes,
        list_filter(given.operands, lambda operand: operand != '') as operands, given.options,
        case when command.program = 'git' then coalesce(given.operands[1], '') else '' end as git_verb
    from done
    join command on command.action = done.action_id
    join command_arguments as given on given.action = command.action and given.position = command.position
    -- A pipe hides the exit status of tests that failed.
    where command.host is null
        and (command.operation is distinct from 'test' or done.action_id not in (select action from test_run where result = 'fail'))
),

effects as (
    select *,
        case when program = 'git' then operands[2:] end as git_operands,
        regexp_extract(array_to_string(args, chr(10)), '(?m)(?:^|[\d/$;] ?)s[/|#](.*?[^\\])[/|#](.*)[/|#]\w*;?$', ['old', 'new'])
            as substitution,
        case
            when program in ('rm', 'rmdir') or (git_verb = 'rm' and not '--cached' in options) then 'delete'
            when program = 'mv' or git_verb = 'mv' then 'move'
            when git_verb = 'reset' and '--hard' in options then 'reset'
            when git_verb = 'restore' and (list_has_any(options, ['--worktree', '-W']) or not list_has_any(options, ['--staged', '-S']))
                or git_verb = 'checkout' and not list_has_any(options, ['-b', '-B']) then 'restore'
            when git_verb in ('commit', 'revert') then git_verb
            when git_verb = 'stash' and git_operands[1] in ('pop', 'apply', 'branch') then 'unstash'
            when git_verb = 'stash' and (git_operands = [] or git_operands[1] in ('push', 'save') or '-m' in options)
                and not list_contains(args, '--') then 'stash'
            when program in ('sed', 'perl') and list_has_any(options, ['-i', '--in-place']) then 'substitute'
            when program in ('cat', 'echo', 'printf') and writes != [] or program = 'tee' and contains(script, '<<') then 'print'
            when regexp_matches(program, '^(python|node|ruby)') and regexp_matches(stdin, '\.write(_text|FileSync)?\(')
                then 'script'
            -- Looking at things, and saying or planning them, is no work.
            when not regexp_full_match(program, 'cd|ls|cat|bat|head|tail|less|grep|rg|ag|find|fd|tree|wc|sort|uniq|cut|tr|awk|sed'
                    || '|jq|diff|file|stat|du|pwd|which|type|echo|printf|test|\[+|true|sleep|xargs|tee|man|bd|etl')
                and not regexp_matches(array_to_string(args, ' '), '^(\S+ ){0,2}(view|list|ls|show|status|info|search|help)\b')
                and (program != 'git' or git_verb in ('push', 'merge', 'rebase', 'submodule', 'init', 'switch')
                    or git_verb = 'tag' and len(operands) > 1 and not list_has_any(options, ['-l', '--list', '-d']))
                then 'run'
        end as effect
    from commands
),

targets as (
    select *,
        unnest(case effect
            when 'delete' then coalesce(git_operands, operands)
            when 'move' then coalesce(git_operands, operands)
            when 'restore' then git_operands
            when 'reset' then [root] || case when regexp_full_match(git_operands[1], 'HEAD(~1?|\^)') then [null] else [] end
            when 'stash' then [root]
            when 'substitute' then list_filter(operands[2:], lambda operand: regexp_full_match(operand, '[\w./@~*-]+')
                and not regexp_matches(operand, '^s/.*/.*/'))
            when 'print' then case when program = 'tee' then operands else writes end
            when 'script' then regexp_extract_all(stdin, '["'']([\w./-]+\.[a-z]{1,5})["'']', 1)[:1]
            else [null]
        end) as path
    from effects
    where effect is not null
),

-- A heredoc that fills a file is not repeated in `command`: it follows the line of the script that names the file.
filled as (
    select *,
        case when effect = 'print' then regexp_extract(script,
            '(?m)^.*(?:<<.*' || regexp_escape(path) || '|' || regexp_escape(path) || '.*<<).*\n') end as opening,
        case when opening != '' then split_part(script[strpos(script, opening) + length(opening):],
            chr(10) || regexp_extract(opening, '<<-? ?\W?(\w+)', 1), 1) end as heredoc
    from targets
),

by_shell as (
    select spec_path, root, session_id, action_id, ts, seq, position, cwd, path,
        case
            when effect = 'move' then case when path = operands[-1] then 'edit' else 'move' end
            when effect = 'reset' then case when path is null then 'revert' else 'restore' end
            when effect in ('substitute', 'print', 'script') then 'edit'
            else effect
        end as operation,
        case when effect = 'substitute' then replace(substitution.old, '\', '') else '' end as old_text,
        case
            when effect = 'substitute' and substitution.old != '' then replace(substitution.new, '\', '')
            when effect in ('print', 'script') then coalesce(stdin, heredoc, array_to_string(operands, ' '))
            when effect in ('run', 'move', 'substitute') then left(array_to_string([program] || args, ' '), 300)
            when effect = 'reset' then 'HEAD'
            when effect = 'revert' then coalesce(git_operands[1], '')
            when effect = 'commit' then coalesce(hash, '')
            else ''
        end as new_text
    from filled
    left join (select action as action_id, any_value(hash) as hash from commit_seen group by action) using (action_id)
),

located as (
    select * replace (
        regexp_replace(
            case when regexp_matches(path, '^([/~$]|\w:)') then path else replace(coalesce(cwd, root), '\', '/') || '/' || path end,
            '/\./|/\.?$', '/', 'g').rtrim('/') as path)
    from (from by_tool union all from by_shell)
),

relative as (
    select * replace (
        case when path = root then '' when starts_with(path, root || '/') then path[length(root) + 2:] else path end as path)
    from located
)

select spec_path, session_id, action_id, ts, path, operation, old_text, new_text,
    row_number() over (partition by spec_path order by ts, session_id, seq, position, path) as step
from relative
-- Scratch files, the agent's own notes and the spec itself are not the product.
where path is null or not (
    regexp_matches(path, '^(/private)?/(tmp|dev|var/folders)/|(^|/)\.claude/(plans|projects|todos)/|^\$')
    or ends_with(spec_path, '/' || path) or spec_path = path)
