"""Swap genders, debias models and audit them."""
