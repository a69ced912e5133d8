"""What can be derived from the IR: gradient paths, effects, aliases and features."""
