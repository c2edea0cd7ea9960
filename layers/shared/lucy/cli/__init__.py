"""The `lucy` command. Never part of the Lambda layer."""
