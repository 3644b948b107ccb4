"""`python -m spinegui` is `spinegui`."""

from spinegui.cli import main

main(prog_name="spinegui")
