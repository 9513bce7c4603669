"""What is true of a graph: its flat form, its flow, loops and shapes, and how much work it holds."""
