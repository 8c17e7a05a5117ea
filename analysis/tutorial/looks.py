"""What all the paper's figures share: each experiment's colour, and the price's label."""

from analysis.models.experiments import EXPERIMENTS
from analysis.study.study import Study
from analysis.typeset.text import with_unit

# From Okabe and Ito's and Paul Tol's colour-blind-safe palettes. Experiments take them in order.
_PALETTE = (
    *("#44AA99", "#777777", "#D55E00", "#E69F00", "#AA4499", "#56B4E9", "#0072B2"),
    *("#882255", "#661100", "#332288", "#CC79A7", "#009E73", "#999933", "#6699CC", "#117733"),
)


def colour(experiment: str) -> str:
    return _PALETTE[[known.id for known in EXPERIMENTS].index(experiment) % len(_PALETTE)]


def target_label(study: Study, log: bool = False) -> str:
    name = study.schema.target.name
    return f"log(1 + {name})" if log else with_unit(name, study.unit)
