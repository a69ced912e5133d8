"""A model and its tensors as a folder of files, for runtimes that have no Python."""

from gradspec_backends.folders.command import Command
from gradspec_backends.folders.layout import Layout

__all__ = ["Command", "Layout"]
