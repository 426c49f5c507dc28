-- One row per stretch of a session that counts for a bead.
-- internal
select session_id, bead, from_seq, to_seq from stretches where bead is not null
