"""What `gradspec verify` and `gradspec record` do with the eager oracle."""
