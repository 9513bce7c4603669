"""How far `tftrt-board fix` takes real architectures, and at what cost. See docs/reference/fix.md."""
