"""What a component emits, one file a family. Importing a family's file makes it known everywhere, in this order."""

# isort: off
from em_core.families import gaussian, poisson, gamma, negative_binomial, zero_inflated_poisson
from em_core.families import binomial, von_mises, ordinal, categorical, regression, known
