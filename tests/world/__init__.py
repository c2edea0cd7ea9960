"""Everything around Lucy, for tests that run her real handlers in one process."""
