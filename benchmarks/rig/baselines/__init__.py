"""The functions that Lucy's are compared with."""
