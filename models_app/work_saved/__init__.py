"""What suggestions save a lab, measured on its own work."""
