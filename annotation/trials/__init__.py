"""Trials: the ranges of a recording that are coded in its place."""
