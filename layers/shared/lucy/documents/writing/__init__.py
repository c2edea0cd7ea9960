"""Spreadsheets, PDFs and charts: values in, bytes out."""
