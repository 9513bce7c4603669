"""See what TF-TRT did to a model, in TensorBoard."""
