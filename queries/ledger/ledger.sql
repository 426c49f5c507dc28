-- One piece of work in a project: a bead, else a pull request or feature branch, else a session. Every response
-- belongs to exactly one, so the tokens and dollars add up to those of `usage`.
select * from local_ledger
