"""What a backend is known not to pass: the file, the gate that it sets, and its update."""
