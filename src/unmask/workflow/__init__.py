"""What Snakemake rules and notebooks need in order to take part in a run."""

import sys

# If it can, jsonschema builds this grammar of addresses on import. No notebook needs it, and it
# costs Snakemake and every notebook's job nearly two seconds.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
