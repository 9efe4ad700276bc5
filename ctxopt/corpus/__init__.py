"""Readers, label schemes and the encoded store."""
