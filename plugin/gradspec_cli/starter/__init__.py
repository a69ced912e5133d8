"""The files that `gradspec new-backend` copies."""
