"""PDFs and pictures. Their words cannot be edited, so they are painted over and drawn anew."""

from fairveil.errors import require_extra

require_extra("pdf", "Reading a PDF or a picture", "pypdfium2", "pypdf", "rapidocr")
