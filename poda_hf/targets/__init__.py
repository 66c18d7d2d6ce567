"""Target formats: how entities are written for a generator, read back, and what may follow."""
