"""The `doctor` command: sends a small request to each source, and checks the response against its declaration."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from cli.forecast import FIGURES, figures, print_forecast
from cli.output import Format, FormatOption, show
from cli.terminal import plain, say
from landbruget.demo import replicas
from landbruget.demo.credentials import secrets_for
from landbruget.denmark import DENMARK
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import UsageError
from landbruget.runtime.home import Home
from landbruget.schema.sources import Credential, Source


def doctor(
    ctx: typer.Context,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="The sources to check. By default, all.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Try another endpoint for the one source named.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option("--save", metavar="FILE", help="Write the requests and replies, masked, for a bug report."),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Check each source with a small request, and forecast its requests, time and disk. Nothing enters the lake.

    Each source is reported as ok, failed, skipped (its key or file is missing) or changed. Changed means that a run
    would work, but the source has a new attribute, or under half or over twice the expected rows.
    """
    from landbruget.engine import bug_report
    from landbruget.engine.doctor import Diagnosis, diagnose
    from landbruget.engine.request import Request

    home = ctx.obj
    sources = [DENMARK.source(name) for name in dict.fromkeys(names or ())] or [
        s for s in DENMARK.sources if s.feed.urls
    ]
    if url is not None and len(sources) != 1:
        raise UsageError("--url replaces the endpoint of one source, so name exactly one.")
    if save:
        bug_report.check_target(save)
    sections = {}
    secrets = _secrets(home, [source.credential for source in sources if source.credential])
    with replicas.running(home) if home.synthetic else nullcontext() as mirror, ThreadPoolExecutor(8) as pool:

        def examine(source: Source) -> Diagnosis:
            mine = secrets[source.credential.name] if source.credential else None
            request = Request(url=url, secrets=mine, mirror=mirror.url if mirror else None, attempts=2)
            diagnosis = diagnose(DENMARK, source, Lake(home), request, replicas.scale_of(home))
            if save:
                sections[source.name] = bug_report.section(source, request, diagnosis)
            return diagnosis

        diagnoses = []
        for each in pool.map(examine, sources):
            diagnoses.append(each)
            if form is Format.TABLE:
                size = [f"{each.rows:,} rows of about {each.expected_rows:,}"] if each.rows is not None else []
                print(plain(f"{each.source:24} {each.state:8} {' '.join(each.findings or size)}".rstrip()), flush=True)
    if save:
        bug_report.save(save, [sections[source.name] for source in sources], synthetic=home.synthetic)
        say(f"Saved {save}. Secrets and values are masked, but servers' error messages are kept, so read those first.")
    if form is Format.TABLE:
        print_forecast(home, diagnoses, names or ())
    else:
        rows = [
            (d.source, d.state, d.rows, d.expected_rows, " ".join(d.findings) or None, *figures(d.forecast))
            for d in diagnoses
        ]
        show(("source", "state", "rows", "expected_rows", "findings", *FIGURES), rows, form)
    if any(diagnosis.state == "failed" for diagnosis in diagnoses):
        raise typer.Exit(1)


def _secrets(home: Home, credentials: Sequence[Credential]) -> dict[str, Mapping[str, str] | None]:
    """Return the secrets of each credential. Prefect, which stores them, is started only if one is needed."""
    if home.synthetic or not credentials:
        return {credential.name: secrets_for(credential) for credential in credentials}
    from deployments.local.connection import connected

    with connected(home) as ready:
        from blocks.credentials import load

        ready()
        return {name: load(name) for name in {credential.name for credential in credentials}}
