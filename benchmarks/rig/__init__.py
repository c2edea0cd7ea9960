"""What the benchmarks of whole functions stand on."""
