"""What Snakemake rules and notebooks need in order to take part in a run."""
