"""`memory-course doctor`: what would stop the lessons from running here."""
