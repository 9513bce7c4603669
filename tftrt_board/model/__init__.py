"""What the stages hand each other. Nothing here reads a file or draws a conclusion."""
