"""Small pure helpers for text, which any package may use."""
