"""Named, frozen versions of the final labels."""
