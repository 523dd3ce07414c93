"""Benchmarks of gift codes."""
