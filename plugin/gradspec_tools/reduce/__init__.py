"""Makes a failing case small with the fuzzer's shrinker, and finds its first wrong value."""
