"""Labels and phonemes on their way out, for the command, the page and releases."""
