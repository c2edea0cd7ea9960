"""Reading the room: pure decisions about delivery. Her identity never changes."""
