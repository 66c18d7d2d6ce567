"""What a checkpoint holds, and the hardware that runs it."""
