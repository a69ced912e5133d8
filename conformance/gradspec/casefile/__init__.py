"""Case files: from YAML to checked cases."""
