"""For instructors: finding what a class handed in, running it, and writing out the marks."""
