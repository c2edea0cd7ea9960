"""The stages of each job, in order."""
