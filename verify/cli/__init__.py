"""The command line: arguments in, text out. Commands import the library late, so that help is quick."""
