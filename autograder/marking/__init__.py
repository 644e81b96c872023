"""`backprop mark`: pages on which to mark by hand, and taking their marks back."""
