"""What the commands print and save: JSON, readable text, Markdown and DOT."""
