"""People's files as a model can take them. Each format's library loads when it is first needed."""

from lucy.documents.reading.formats import clean_table, read_text
from lucy.documents.reading.images import is_image, read_image
from lucy.documents.reading.limits import Unreadable

__all__ = ["Unreadable", "clean_table", "is_image", "read_image", "read_text"]
