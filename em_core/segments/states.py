"""The profiles of a chain's states."""

from dataclasses import fields, replace

import numpy as np

from em_core.analysis.standard_errors import StandardErrors
from em_core.families.params import Params
from em_core.kernels.layout import Floats
from em_core.latent.mixture import Mixture
from em_core.latent.model import Model
from em_core.segments.profiles import Profiles, profile
from em_core.segments.segmentation import Segmentation


def state_profiles(states: Segmentation, shares: Floats, errors: StandardErrors | None = None) -> Profiles:
    """Taken in no order, the steps are a mixture whose weights are the states' `shares` of them.

    With `errors`, the profiles have Wald's 95% intervals, except for the shares, which are no parameter of a chain.
    """
    mixture = Mixture(**{field.name: getattr(states.model, field.name) for field in fields(Model)})

    def profiles_at(params: Params) -> Profiles:
        emissions = params.items()[len(states.model.parameters) :]
        return profile(replace(states, model=mixture, params=Params([(mixture.parameters[0], shares), *emissions])))

    profiles = replace(profiles_at(states.params), segmentation=states)
    if errors is None:
        return profiles
    are_shares = [[measure.kind == "category"] for measure in profiles.measures]
    ends = np.array(errors.interval(lambda params: profiles_at(params).values))
    low, high = np.where(are_shares, ends.clip(0, 1), ends)
    low[0] = high[0] = np.nan
    return replace(profiles, low=low, high=high)
