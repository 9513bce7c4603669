"""The `tftrt-board` command."""
