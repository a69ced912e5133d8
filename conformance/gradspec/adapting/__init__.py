"""What several adapters share: rewrites that remove a construct which an engine lacks."""
