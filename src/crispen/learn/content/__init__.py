"""Clean pictures to train on: files on disk and rendered pages."""
