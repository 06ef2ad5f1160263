"""PyTorch training of any network that the C kernel runs."""
