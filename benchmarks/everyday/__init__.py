"""Everyday requests, through `lucy dev` to a real model, judged by what then happened."""
