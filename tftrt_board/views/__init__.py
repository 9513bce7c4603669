"""A run as the JSON that the tab, the export and the command show.

Each answer is a TypedDict, declared beside the view that builds it. Its keys are public, so they are spelled
out, and never taken from the names of a model's fields. The frontend's types are generated from them.
"""
