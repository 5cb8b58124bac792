"""Named, frozen versions of the curated labels."""
