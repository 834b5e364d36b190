"""What the tests and the benchmarks both use. Neither imports the other."""
