"""Everything right of the archive: what is derived, in which order, and for which sessions."""
