"""Calls a command without the entry point, which adds only the home and the printing of errors."""

import typer
from typer.testing import CliRunner


def call(command, home, *arguments):
    app = typer.Typer()
    app.command()(command)
    result = CliRunner().invoke(app, list(map(str, arguments)), obj=home, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result
