"""Side-by-side measurements. Run them with `make bench`; docs/benchmarks.md has the figures."""
