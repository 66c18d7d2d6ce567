"""Work that trains or consults many models: sweeps, cross-validation and choosing what to label."""
