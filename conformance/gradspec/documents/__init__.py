"""The YAML and JSON files that people keep: strict reading, edits that keep comments, storage."""
