"""How far `tftrt-board fix` takes real architectures, and at what cost. See README.md, in this folder."""
