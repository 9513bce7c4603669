"""The JSON of the tab's header, run list, panels and details pane."""
