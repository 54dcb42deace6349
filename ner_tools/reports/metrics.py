"""The page of a model's scores and mistakes, which Train, Distill and Evaluate all write."""

from collections.abc import Sequence
from itertools import islice

from ..core.documents import Document, Entity
from ..core.evaluation import Evaluation
from ..core.history import History
from .charts import loss_chart
from .conclusion import LEAST_ENTITIES_TO_TRUST, conclude
from .highlights import segments
from .mistakes import KIND_TITLES, mistakes_by_label
from .pages import N_COLOURS, TEMPLATES, label_order

_N_SAMPLES, _MOST_SAMPLE_CHARACTERS = 3, 3000


def metrics_page(
    name: str,
    notes: Sequence[str],
    evaluation: Evaluation | None,
    documents: Sequence[Document],
    found: Sequence[Sequence[Entity]],
    history: History | None = None,
    *,
    n_seen: int = 0,
) -> str:
    """Render the page. `notes` are paragraphs on how the scores came about.

    The model was trained on `n_seen` of the documents.
    """
    labels = label_order(evaluation.exact.by_label if evaluation else ())
    with_entities = (pair for pair in zip(documents, found, strict=True) if pair[1])
    return TEMPLATES.get_template("metrics/page.html").render(
        title=name,
        notes=notes,
        n_seen=n_seen,
        evaluation=evaluation,
        conclusion=evaluation and conclude(evaluation, n_seen),
        least_entities=LEAST_ENTITIES_TO_TRUST,
        numbers={label: number for number, label in enumerate(labels)},
        n_colours=N_COLOURS,
        mistakes=mistakes_by_label(documents, found),
        kind_titles=KIND_TITLES,
        samples=[
            (document.origin, _sample(document.text, entities))
            for document, entities in islice(with_entities, _N_SAMPLES)
        ],
        history=history,
        loss_chart=history and loss_chart(history),
    )


def _sample(text: str, entities: Sequence[Entity]) -> list[tuple[str, str]]:
    shown = text[:_MOST_SAMPLE_CHARACTERS] + " …" * (len(text) > _MOST_SAMPLE_CHARACTERS)
    spans = [(e.start, e.end, e.label) for e in entities if e.end <= _MOST_SAMPLE_CHARACTERS]
    return segments(shown, spans)
