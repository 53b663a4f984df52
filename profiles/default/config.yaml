cores: all
rerun-incomplete: true
# workflow/rules/lock.smk takes a lock that does not outlive a killed run.
nolock: true
