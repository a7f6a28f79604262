"""The `keras-ner` command. Each subcommand imports what it needs, so those without a model start at once."""

import typer

from keras_ner.cli.corpus_commands import convert, evaluate, split, stats
from keras_ner.cli.model_commands import compare, predict, train

app = typer.Typer(
    help="Named entity recognition on your own corpus. A CORPUS is a file in any known format, a folder, "
    "- for standard input, or a name such as sample.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (stats, convert, split, train, predict, evaluate, compare):
    app.command()(command)
