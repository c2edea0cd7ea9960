"""Tables: shown as they were written, and typed for computing on."""
