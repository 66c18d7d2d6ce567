"""Training: arguments, collator and trainer."""
