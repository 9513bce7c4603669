"""A run as the JSON that the tab, the export and the command show."""
