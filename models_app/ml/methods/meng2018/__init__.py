"""The methods of Meng's 2018 thesis on audiovisual recognition of speech-related AUs.

Section numbers in this package are the thesis's.
"""
