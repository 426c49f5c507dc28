-- One entry that an id, a branch or a pull request may stand for.
select *, id = $id as is_exact from ledger
where id = $id or (kind = 'session' and starts_with(id, $id)) or list_contains(branches, $id) and kind <> 'bead'
    or len(list_filter(pull_requests, lambda url: url = $id or ends_with(url, '/' || $number))) > 0
order by project, id
