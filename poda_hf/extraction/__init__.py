"""From texts to scored spans, whatever their length."""
