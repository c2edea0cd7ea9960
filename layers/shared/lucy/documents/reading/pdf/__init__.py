"""A PDF says only where each glyph is drawn, so its words, columns and tables are worked out."""

from lucy.documents.reading.pdf.document import read_pdf

__all__ = ["read_pdf"]
