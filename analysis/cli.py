"""The `price-report` command. Heavy imports wait until the arguments are known to be good."""

import io
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from analysis.errors import InputError, RenderError, writing
from analysis.settings import BUNDLED_TABLE, DATES, DECIMALS, METRICS, SPLITS, ZEROS, Settings

type Command = Callable[..., None]
_PATH = click.Path(path_type=Path)


def _option(name: str, help: str, **how: Any) -> Callable[[Command], Command]:
    """A study option, with the name and the default that it has in `Settings`."""
    default = getattr(Settings, name)
    return click.option(f"--{name.replace('_', '-')}", default=default, help=help, **how)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_COLUMNS: dict[str, Any] = {"multiple": True, "metavar": "COL"}
_reading_options = _together(
    _option("decimal", "The mark, where 1.250 reads both ways.", type=click.Choice(DECIMALS)),
    _option("dates", "The order, where 01/02/2024 reads both ways.", type=click.Choice(DATES)),
    _option(
        "encoding", "The text encoding, such as cp1251, if the guess is wrong.", metavar="NAME"
    ),
    _option("sheet", "The workbook's sheet, or the zip's file.", metavar="NAME"),
)
_study_options = _together(
    click.argument("table", type=_PATH, default=BUNDLED_TABLE, required=False),
    _option("target", "The column to predict.", metavar="COL"),
    _option("split", "How to cut 70/30.", type=click.Choice(SPLITS)),
    _option("seed", "The seed of the shuffle."),
    _option("test", "Test on this table, in place of a split.", type=_PATH, metavar="TABLE"),
    _option("drop", "Leave a column out. Repeatable.", **_COLUMNS),
    _option("categorical", "Read as levels. Repeatable.", **_COLUMNS),
    _option("numeric", "Read as numbers. Repeatable.", **_COLUMNS),
    _option("group", "Rows that share this column's value stay on one side.", metavar="COL"),
    _option("keep", "Keep a column that gives the target away. Repeatable.", **_COLUMNS),
    _option("all_rows", "Keep rows whose price looks like a placeholder.", is_flag=True),
    _option("zeros", "What a price of 0 means.", type=click.Choice(ZEROS)),
    _reading_options,
    _option("metric", "What the saved model is chosen by.", type=click.Choice(METRICS)),
    _option(
        "share_rows", "Let `quarto publish` upload the rows, for the page to run on.", is_flag=True
    ),
    _option("title", "The documents' title."),
    _option("unit", "The target's unit, such as $ or EUR/MWh."),
    _option("learning_rate", "The rate of the classic runs."),
    _option("epochs", "The length of the fixed-rate runs."),
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="price-report")
def commands() -> None:
    """Price prediction by gradient descent, as a paper and a brief on your own table."""


@commands.command()
@click.option("--out", type=_PATH, default="report", metavar="DIR", help="The output folder.")
@click.option(
    "--to",
    type=click.Choice(["all", "html", "pdf", "ipynb", "docx", "none"]),
    default="all",
    help="The format: all is html, pdf and ipynb; none writes only the data files.",
)
@click.option("--only", type=click.Choice(["report", "brief"]), help="Make just one document.")
@_study_options
def render(table: Path, out: Path, to: str, only: str | None, **options: Any) -> None:
    """Make a paper and a brief from TABLE: CSV, Excel or Parquet; by default the bundled one."""
    if (only, to) == ("brief", "ipynb"):
        raise InputError("only the paper has a notebook; leave out --only, or choose another --to")
    settings = _settings(table, options)
    from analysis.documents.fonts import lacks_font
    from analysis.documents.wording import Wording, summary
    from analysis.files import pipeline
    from analysis.typeset.text import printable

    progress = _progress()
    if sys.stderr.isatty():  # not in a log, where a refusal should be the only line
        progress("Reading the table")
    study, published = pipeline.render(settings, out, to, only, progress)
    warnings, findings = summary(study)
    if to in ("all", "pdf", "docx") and lacks_font(study):
        warnings.append(" ".join(Wording(study, quote=printable).font_advice().text.split()))
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
    _name_removed(published.removed)
    with _standard_output():
        click.echo("\n".join(["", *findings, "", *map(str, published.made)]))


@commands.command()
@click.argument("folder", type=_PATH, metavar="DIR")
@_study_options
def init(folder: Path, table: Path, **options: Any) -> None:
    """Write a Quarto project to DIR, whose documents and wording are yours to edit."""
    settings = _settings(table, options)
    from dataclasses import replace

    from analysis.files.pipeline import run_study
    from analysis.files.template import create_project

    target = run_study(settings).schema.target.name  # any refusal or question comes now
    with writing(folder):
        create_project(folder, replace(settings, target=target))
    click.echo(f"Wrote {folder}. Run `quarto render` there, or `quarto preview report.qmd`.")


@commands.command()
@click.argument("folder", type=_PATH, default=".", metavar="[DIR]")
def upgrade(folder: Path) -> None:
    """Bring the project here, or in DIR, up to this version. No edit is lost."""
    from analysis.files import upgrade

    with writing(folder):
        lines = upgrade.upgrade(folder)
    click.echo("\n".join(lines))


@commands.command()
@click.argument("model", type=_PATH)
@click.argument("table", type=_PATH)
@click.option("--out", type=_PATH, metavar="FILE", help="Write a .csv, .xlsx or .parquet file.")
@click.option("--explain", is_flag=True, help="Add each column's share of each price.")
@_reading_options
def predict(model: Path, table: Path, out: Path | None, explain: bool, **options: Any) -> None:
    """Price each row of TABLE with a saved MODEL (model.json); by default, print CSV."""
    _require_files(model, table)
    from analysis.files.csv_out import write_csv
    from analysis.files.ownership import refuse_overwrite
    from analysis.files.predict import remarks
    from analysis.files.saved_model import load_pricer
    from analysis.files.table_out import check_ending, save_table, suited_to
    from analysis.models.new_rows import price_rows

    if out:
        check_ending(out)
        refuse_overwrite(out, model, table)
        if out.is_dir():
            raise InputError(f"{out} is a folder; --out needs the name of a file")
    pricer = load_pricer(model)
    priced = price_rows(pricer, Settings(table, **options), explain)
    if out is None:
        with _standard_output():
            write_csv([priced.table], sys.stdout.buffer)
    else:
        with writing(out):
            save_table(suited_to(out, priced), out)
    for line in remarks(priced, pricer):
        click.echo(line, err=True)
    if out and out.is_file() and not out.is_symlink():
        with _standard_output():
            click.echo(out)


@contextmanager
def _standard_output() -> Iterator[None]:
    with writing("standard output"):
        if sys.stdout is None:
            raise OSError("it is closed")
        try:
            yield
            sys.stdout.flush()
        except OSError:
            # Python flushes once more as it exits, which would print a second error.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def _settings(table: Path, options: dict[str, Any]) -> Settings:
    settings = Settings(table, **options)
    _require_files(*settings.files().values())
    return settings


def _require_files(*paths: Path) -> None:
    for path in paths:
        if not path.is_file():
            raise InputError(f"{path} is not a file" if path.exists() else f"no such file: {path}")


def _progress() -> Callable[[str], None]:
    start = time.monotonic()
    return lambda stage: click.echo(f"[{time.monotonic() - start:5.1f} s] {stage}", err=True)


def _name_removed(files: list[Path]) -> None:
    if files:
        names = sorted({"figures" if file.suffix == ".svg" else file.name for file in files})
        click.echo(f"Removed an earlier study's files: {', '.join(names)}", err=True)


@contextmanager
def _plain_errors() -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot encode every name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except (InputError, RenderError, OSError, KeyboardInterrupt) as error:
        cause = str(error) or "interrupted"
        if isinstance(error, OSError) and error.strerror:
            cause = ": ".join(map(str, filter(None, [error.filename, error.strerror])))
        click.echo(f"Error: {cause}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)


def main() -> None:
    with _plain_errors():
        commands(windows_expand_args=False)  # or `--drop "a*"` would become the names of files


def quarto_step(step: str) -> None:
    """What assets/pipeline.py runs, "before" or "after" a render of the project in this folder."""
    project = Path()
    quiet = os.environ.get("QUARTO_PROJECT_SCRIPT_QUIET") == "1"
    with _plain_errors():
        if step == "before":
            from analysis.files.pipeline import before_render

            before_render(project, (lambda stage: None) if quiet else _progress())
            return
        from analysis.files.publish import after_render

        published = after_render(project)
        _name_removed(published.removed)
        if not quiet:
            click.echo("\n".join(map(os.path.relpath, published.made)))
