"""`python -m unmask` is the `unmask` command."""

from unmask.cli import main

main(prog_name="unmask")
