"""What each piece of work cost and produced."""
