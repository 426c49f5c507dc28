-- One row per spec or plan in the variable `drift_specs`: how many of its requirements are surely in each class, and
-- those that were surely not implemented as written, the surest first.
select
    spec_path,
    count(*) as requirements,
    histogram(if(confidence < $sure_from, 'unsure', status)) as classes,
    coalesce(
        list(
            {'line': line, 'requirement': requirement, 'status': status, 'reason': reason, 'confidence': confidence}
            order by confidence desc, line
        ) filter (status != 'implemented_as_specified' and confidence >= $sure_from),
        []
    ) as departures
from drift
where status != 'out_of_scope'
group by spec_path
