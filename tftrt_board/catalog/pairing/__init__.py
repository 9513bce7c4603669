"""Which files belong together: by their content, by a flag, or by the viewer's choice."""
