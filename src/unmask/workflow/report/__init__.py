"""HTML reports, and the record of a run that lets others check it."""
