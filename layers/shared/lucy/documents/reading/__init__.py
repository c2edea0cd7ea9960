"""People's files as a model can take them. `formats.read` is the way in."""
