"""Documents, slides, pages and mail, as text in reading order."""
