"""A class on one shared machine: who may stay, how a seat starts, and collecting the work."""
