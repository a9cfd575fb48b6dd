"""Responses in languages other than English are rewritten here, so that the English rules apply.

A denial, a shortfall or a courtesy is no abstention. Numbers are read with Babel's data on each language.
"""
