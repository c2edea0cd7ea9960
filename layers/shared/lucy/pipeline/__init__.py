"""Pure decisions about a message and its reply. Nothing here touches the network."""
