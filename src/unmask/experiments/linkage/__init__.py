"""What the gridded protocol hides, and the published splits for linking traces to people."""
