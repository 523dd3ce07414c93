"""Benchmarks of daily tasks and exhibition revenue, with many users."""
