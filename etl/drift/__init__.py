"""What a spec or an approved plan asked for, against what was done."""
