-- One row per circumstance that counts for or against a passage, beside the wording weighed in rules/prose/.
-- internal
select * from (values
    ('statement', 'in a commit message', 1),
    ('statement', 'in a pull request', 0),
    ('statement', 'from a subagent', -2),
    ('statement', 'from a person', 0),
    ('statement', 'in a closing summary', 0),
    ('statement', 'tests pass after it', 0),
    ('statement', 'a commit follows', 0),
    ('statement', 'last diagnosis before the tests pass', 1),
    ('statement', 'another diagnosis follows', -2),
    ('statement', 'said again', 1),
    ('statement', 'taken back', -8),
    ('correction', 'stops a tool call', 2)
) as weights (role, reason, weight)
