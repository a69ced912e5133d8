"""Case files: from YAML to checked cases."""

from gradspec.casefile.blanks import Blank, fill_blanks
from gradspec.casefile.files import case_files
from gradspec.casefile.loader import (
    list_file,
    load_file,
    load_in_dtype,
    load_text,
    load_with_blanks,
)
from gradspec.casefile.values import format_value
from gradspec.documents.storage import read_text

__all__ = [
    "Blank",
    "case_files",
    "fill_blanks",
    "format_value",
    "list_file",
    "load_file",
    "load_in_dtype",
    "load_text",
    "load_with_blanks",
    "read_text",
]
