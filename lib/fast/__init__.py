"""Algorithms for large inputs. Each gives the answer of the textbook method that branches to it.

No lesson needs this package, and nothing imports it until an input is large.
"""
