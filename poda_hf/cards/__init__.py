"""Model cards, made from a run's facts and the model's own output."""
