"""What one file holds: its kind, the evidence in it, and the little that is kept of that."""
