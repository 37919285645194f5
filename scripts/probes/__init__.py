"""Finds the forms of ops for which a consumer gives TensorFlow's numbers."""
