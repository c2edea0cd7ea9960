"""Events in; client, delivery and cards out."""
