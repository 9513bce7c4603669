"""The JSON of the Compare panel: all runs, two runs, a run and its original, or a what-if."""
