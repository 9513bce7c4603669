"""Which runs a logdir holds: discovery, pairing and the cache."""
