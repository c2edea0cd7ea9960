"""A seeded play that holds her to two promises: private stays private, and nothing runs away."""
