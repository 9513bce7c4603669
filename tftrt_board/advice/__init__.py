"""What to do about a run: findings, the plan and its script, and which run is best."""
