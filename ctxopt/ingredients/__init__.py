"""Ingredients, which make tables of vectors, and configurations, which blend them into a model.

`ingredient.py` says what a kind must offer, and `kinds.py` lists the kinds.
"""
