"""What the commands do beyond reading their arguments: record, verify, fuzz and the nightly."""
