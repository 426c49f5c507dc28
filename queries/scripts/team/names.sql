-- One project as it was sent, and as it is named here.
select sent_project, project from teammates.sessions
union select sent_project, project from teammates.ledger
union select sent_project, project from teammates.knowledge
