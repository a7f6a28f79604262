"""The options that several subcommands share."""

from typing import Annotated

from typer import Option

from keras_ner.corpus.tags import Scheme
from keras_ner.corpus.writing import Format

Column = Annotated[str | None, Option(help="The heading of a spreadsheet's texts, or their field in JSON.")]
Lines = Annotated[bool, Option("--lines", help="Plain text has a document a line, not one in all.")]
OutputFormat = Annotated[Format | None, Option(case_sensitive=False, help="Default: by the extension, or else jsonl.")]
TagScheme = Annotated[Scheme, Option(case_sensitive=False, help="For formats with a tag per token.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of tables.")]
Encoder = Annotated[str | None, Option(help="A Hugging Face name, NAME@REVISION, or a folder. Default: BERTimbau.")]
Epochs = Annotated[int | None, Option(min=1, help="Default: 5 for bert, 30 for cnn, 50 for the BiLSTMs.")]
Dev = Annotated[str | None, Option(metavar="CORPUS", help="Validation documents. Default: a tenth is held out.")]
