"""Models and labelled data as Python objects."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..core.documents import Document
from ..core.progress import Listener, Reporter
from ..parameters.environment import Environment
from ..parameters.values import PathLike
from ..recognizers.model import Model, open_model


def load_model(
    model: PathLike, *, env: Environment | None = None, progress: Listener | None = None
) -> Model:
    """Open a .dlpk, an .emd, a model folder, a Hugging Face id or a ready-made model's name."""
    env = env or Environment()
    in_workspace = Path(env.workspace or "") / model
    reference = in_workspace if in_workspace.exists() else model
    return open_model(os.fspath(reference), env, Reporter(progress))


def read_labelled(
    path: PathLike,
    *,
    text_field: str | None = None,
    label_fields: Sequence[str] | None = None,
    encoding: str | None = None,
    progress: Listener | None = None,
) -> list[Document]:
    """Read labelled texts in any format that Train takes, with the same repairs."""
    from ..datasets.labelled import load_labelled

    documents, audit = load_labelled(
        Path(path).absolute(), text_field=text_field, label_fields=label_fields, encoding=encoding
    )
    audit.report(len(documents), Reporter(progress))
    return documents
