"""The dataset page: what a study's curated labels hold, and finding frames among them."""
