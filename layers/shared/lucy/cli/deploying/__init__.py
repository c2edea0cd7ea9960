"""What `lucy setup` and `lucy doctor` are made of."""
