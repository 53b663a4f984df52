"""The layout that the audits' reports and a run's report share."""
