"""Training the CTC line recognizers on synthetic and real lines."""
