"""E-mail, as .eml and mbox.

A message is taken apart into decoded strings and built again from them, so that the output holds
nothing that was not read. Whatever text is written, reading the output gives that text back.
"""
