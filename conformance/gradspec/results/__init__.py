"""What a run found: its records, their scores, and their text. Nothing here loads a case."""
