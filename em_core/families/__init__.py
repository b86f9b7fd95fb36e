"""What a component emits, one file a family. Importing a family's file makes it known everywhere, in this order."""

# isort: off
from em_core.families import gaussian, gamma, poisson, negative_binomial, zero_inflated_poisson  # noqa: F401
from em_core.families import binomial, von_mises, ordinal, categorical  # noqa: F401
