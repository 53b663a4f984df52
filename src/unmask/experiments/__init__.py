"""One folder for each notebook: its config section, run, figures and claims."""
