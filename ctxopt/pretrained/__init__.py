"""Pretrained sources: where one is, how it is run, and which words it is asked for."""
