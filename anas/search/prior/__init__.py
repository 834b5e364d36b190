"""What earlier searches on other data teach a new one. `benchmarks.prior` rebuilds the two data files."""
