"""Synthetic recordings: a drawn face that talks, with labels known by construction."""
