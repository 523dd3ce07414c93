"""The benchmarks of every operation, on small and large data sets."""
