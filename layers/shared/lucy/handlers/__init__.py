"""Each function's entry: build the real clients, parse the event, call a flow."""
