"""Finding what is known: ranked knowledge, passages of conversation, and feedback on the ranking."""
