"""One function per pipeline stage: run the control and write the records."""
