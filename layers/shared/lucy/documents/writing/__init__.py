"""Makes spreadsheets, PDFs and charts in memory, and returns them as bytes."""
