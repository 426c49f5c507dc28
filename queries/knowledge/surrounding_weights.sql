-- One row per circumstance that counts for or against a passage, beside the wording weighed in rules/tables/.
-- internal
select * from (values
    ('statement', 'in a commit message', 3),
    ('statement', 'from a subagent', -5),
    ('statement', 'nothing was run or edited in the session', -2),
    ('statement', 'tests pass or a commit follows', 1),
    ('statement', 'last diagnosis before the tests pass', 2),
    ('statement', 'another diagnosis follows', -3),
    ('statement', 'tests fail and another diagnosis follows', -12),
    ('statement', 'said again', 3),
    ('statement', 'taken back', -30),
    ('correction', 'stops a tool call', 2),
    ('correction', 'objects to a tool call', 1)
) as weights (role, reason, weight)
