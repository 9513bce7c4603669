"""From paired files to runs: their names, their list, and opening one."""
