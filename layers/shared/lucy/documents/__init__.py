"""Files as people exchange them."""
