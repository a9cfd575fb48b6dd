"""The sandbox in which the program of a response runs.

Programs are rewritten so that `fractions`, `exit`, `del`, generators, `super()`, properties, and static and class
methods work, and unused imports are dropped.

A failing closing `assert` fails the program. If that assert holds a function's only call, the call is the result. Float
noise is removed from a result, and NaN and infinity are no answer.
"""
