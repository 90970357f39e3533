"""The content of `tables/`. Each module here has `tables() -> list[Table]`."""
