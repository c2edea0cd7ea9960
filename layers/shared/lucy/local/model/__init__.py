"""A tiny real model, for trying Lucy with no key."""

NOTICE = "Using a tiny demo model. Set OPENROUTER_API_KEY for a real one."
