"""Each module here has a `commands = typer.Typer()`."""
