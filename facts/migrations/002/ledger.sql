-- When the tracker last changed the bead, so that the file can be weighed against transcripts.
alter table archived.beads add column updated_at timestamp;

update archived.beads set updated_at = closed_at;

delete from archived.ledger_sources where ends_with(source, 'issues.jsonl');
