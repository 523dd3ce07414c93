"""Benchmarks of how events leave laisee, and of gRPC."""
