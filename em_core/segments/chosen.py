"""A data set's ticked columns and families, as treatments."""

from em_core.data.dataset import Dataset
from em_core.data.kinds import MODELLED_KINDS, column_kind
from em_core.family_names import family_class
from em_core.segments.treatments import DESCRIBE_ONLY

_BY_FAMILY = {
    "categorical": "category",
    "known": DESCRIBE_ONLY,
    "ordinal": "rating",
    "gamma": "skewed",
    "box_cox": "skewed",
    "von_mises": "angle",
}


def treatments_chosen(dataset: Dataset) -> dict[str, str]:
    """The `treat` of `find_segments`. A column about which nothing was chosen is left to it."""
    values, logged = dataset.contents.values, dataset.log_sources.values()
    treat = {}
    for name in (str(name) for name in values if name != dataset.weight_column):
        is_usable = column_kind(values[name]) in MODELLED_KINDS
        if name in dataset.covariates:
            treat[name] = DESCRIBE_ONLY
        elif name in logged:
            treat[name] = "skewed"
        elif name in dataset.families:
            kind = family_class(dataset.families[name])
            treat[name] = _BY_FAMILY.get(kind.name, "count" if getattr(kind, "discrete", False) else "measurement")
        elif name in dataset.columns and not is_usable:
            treat[name] = "measurement" if values[name].dtype.kind in "iuf" else "category"
        elif name not in dataset.columns and is_usable:
            treat[name] = DESCRIBE_ONLY
    return treat
