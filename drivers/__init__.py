"""What tests, scripts and benchmarks share to drive the course from outside."""
