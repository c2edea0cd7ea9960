"""The local stack. Never part of the Lambda layer."""
