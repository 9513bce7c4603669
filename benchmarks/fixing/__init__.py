"""How far `tftrt-board fix` takes real architectures, and what it costs. docs/reference/fix.md has the table."""
