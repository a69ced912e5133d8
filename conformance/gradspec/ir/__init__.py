"""The IR: its types and records, the signature of each op, a builder, a printer and a verifier."""
