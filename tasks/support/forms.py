"""Rewords messages for Prefect's UI, where a run is started from a form and not from the command line."""

import re

FIELDS = {
    "--accept-loss": "accept_loss",
    "--charities": "file",
    "--destination": "destination",
    "--ein": "eins",
    "--force": "force",
    "--from-date": "from_date",
    "--layer": "layer",
    "--output-db": "output_db",
    "--replace": "replace",
    "--replay": "replay",
    "--to-date": "to_date",
    "--year": "years",
}
COMMAND_OR_OPTION = re.compile(r"`[^`]*`|(?P<add>\badd )?(?<![\w-])(?P<option>--[a-z][a-z-]*)(?: FILE| EIN)?")


def with_field_names(message: str) -> str:
    """Replace each command-line option with its field in the form. A command in backticks is left as it is."""

    def reworded(found: re.Match[str]) -> str:
        field = FIELDS.get(found["option"])
        return f"{'set ' if found['add'] else ''}`{field}`" if field else found[0]

    return COMMAND_OR_OPTION.sub(reworded, message)
