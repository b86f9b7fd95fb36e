"""The definitions that the Glossary lists and that the controls show as help: `help=meaning("bic")`."""

from typing import NamedTuple


class Term(NamedTuple):
    """`meaning` is Markdown that stands alone. The Glossary adds `formula`, in LaTeX."""

    name: str
    meaning: str
    formula: str = ""


TERMS = {
    "latent_variable": Term(
        "Latent variable",
        "A quantity in the model that is never observed, such as the group that a row came from.",
        r"p(x \mid \theta) = \sum_z p(x, z \mid \theta)",
    ),
    "complete_data": Term(
        "Complete data",
        "The observed data together with the latent variables. With it, fitting would be easy. "
        "What we really have is the incomplete data.",
        r"\text{complete: } (X, Z) \qquad \text{incomplete: } X",
    ),
    "component": Term(
        "Component",
        "One of the K simple distributions that a mixture adds up. Its weight is the chance that a row comes "
        "from it. A component need not be a real group: a skewed group may take two.",
        r"p(x \mid \theta) = \sum_{k=1}^K w_k \, f_k(x)",
    ),
    "family": Term(
        "Family",
        "The kind of distribution that a component gives a column. Gaussian suits measurements, and gamma positive "
        "amounts with a long tail. Poisson suits counts: negative binomial if they vary more, zero-inflated if many "
        "are 0. Von Mises suits angles and times of day, ordinal suits ratings, and categorical suits labels.",
    ),
    "tails": Term(
        "Heavy tails, Student's t",
        "A Gaussian must stretch to cover every outlier. Student's t expects a few far rows, and its M-step weighs "
        "each row by u, which falls with the squared distance δ. The fewer its degrees of freedom ν, the heavier the "
        "tails.",
        r"u = (\nu + d) / (\nu + \delta)",
    ),
    "cures": Term(
        "Hard, stochastic and annealed EM",
        "Three other E-steps, meant to depend less on the start. Hard EM gives each row to its likeliest component. "
        "Stochastic EM draws each row's component at random. Annealed EM first flattens the responsibilities with a "
        "power β below 1. None is sure to do better than plain EM.",
        r"r_k \propto \bigl(w_k \, f_k(x)\bigr)^\beta",
    ),
    "variational": Term(
        "Variational Bayes",
        "It keeps a distribution over the parameters, and climbs a lower bound on the evidence, the ELBO. That charges "
        "for each component in use, so if K is too large the surplus fades.",
        r"\text{ELBO} = \ln p(X) - \mathrm{KL}\bigl(q(Z, \theta) \,\|\, p(Z, \theta \mid X)\bigr)",
    ),
    "regression": Term(
        "Mixture of regressions",
        "Each component is a line: it says how one column follows from others, which are given and not modelled. "
        "The M-step is least squares, with the responsibilities as weights.",
        r"p(y \mid x) = \sum_k w_k \, \mathcal N(y \mid \beta_k^\top x, \sigma_k^2)",
    ),
    "labels": Term(
        "Partly known labels",
        "A row whose component is known has a responsibility of 1 for it at every E-step. A few such rows can name "
        "the components and rescue a bad start. With every row labelled, this is discriminant analysis.",
        r"L = \sum_\text{known} \ln w_k f_k(x) + \sum_\text{others} \ln p(x)",
    ),
    "covariates": Term(
        "Covariates on the weights",
        "Columns such as age that make a component more or less likely, and are not modelled themselves. "
        "The M-step is a logistic regression of the responsibilities on them.",
        r"w_k(z) \propto \exp(a_k + b_k^\top z)",
    ),
    "parameters": Term(
        "Parameters, θ",
        "All the numbers that EM fits. In a Gaussian mixture, they are each component's weight, mean and covariance. "
        "θ⁽ⁱ⁾ is their value after i iterations.",
        r"\theta = (w_k, \mu_k, \Sigma_k), \quad k = 1, \dots, K",
    ),
    "likelihood": Term(
        "Likelihood",
        "The probability, or the density, of the observed data, read as a function of the parameters θ. "
        "It is not a probability of θ.",
        r"p(X \mid \theta) = \prod_n p(x_n \mid \theta) \;\; \text{(independent rows)}",
    ),
    "log_likelihood": Term(
        "Log-likelihood, L",
        "The natural logarithm of the likelihood, totalled over the rows with all its constants. Higher is better. "
        "Compare it only on the same data in the same units.",
        r"L(\theta) = \ln p(X \mid \theta)",
    ),
    "mle": Term(
        "Maximum-likelihood estimate, MLE",
        "The parameters under which the observed data is most likely. In a Gaussian mixture with free variances, "
        "L grows without limit as a component shrinks onto one row, so the aim is the best maximum with no collapse.",
        r"\hat\theta = \arg\max_\theta L(\theta)",
    ),
    "posterior": Term(
        "Posterior",
        "The distribution of something unknown once the data has been seen, by Bayes' rule. "
        "The E-step finds that of the latent variables, given the present parameters.",
        r"p(Z \mid X, \theta) = \frac{p(X, Z \mid \theta)}{p(X \mid \theta)}",
    ),
    "prior": Term(
        "Prior",
        "A distribution for the parameters, chosen before the fit, that says which values are plausible.",
        r"p(\theta)",
    ),
    "map": Term(
        "Maximum a posteriori, MAP",
        "The parameters that maximise L plus the logarithm of a prior. "
        "A weak prior, scaled to the data, keeps a component from collapsing.",
        r"\hat\theta = \arg\max_\theta \, \bigl[ L(\theta) + \ln p(\theta) \bigr]",
    ),
    "responsibility": Term(
        "Responsibility",
        "The posterior probability that a row came from a component. A row's responsibilities add up to 1.",
        r"r_{nk} = \frac{w_k \, f_k(x_n)}{\sum_j w_j \, f_j(x_n)}",
    ),
    "e_step": Term(
        "E-step",
        "Expectation: hold the parameters still, and work out the posterior of what is hidden. "
        "In a mixture, this shares each row out between the components.",
        r"\theta^{(i)} \;\longmapsto\; p(Z \mid X, \theta^{(i)})",
    ),
    "m_step": Term(
        "M-step",
        "Maximisation: hold the E-step's posterior still, and choose the parameters that maximise Q. "
        "In a mixture, this refits each component to its share of the rows.",
        r"\theta^{(i+1)} = \arg\max_\theta Q(\theta, \theta^{(i)})",
    ),
    "q": Term(
        "Q",
        "The log-likelihood of the complete data, averaged over the E-step's posterior. "
        "Each M-step maximises it, and L gains at least as much as Q does.",
        r"Q(\theta, \theta^{(i)}) = \sum_Z p(Z \mid X, \theta^{(i)}) \ln p(X, Z \mid \theta)",
    ),
    "bound": Term(
        "Lower bound, B",
        "Q plus a constant. By Jensen's inequality it is nowhere above L, and it touches L at the present parameters. "
        "It is also called the evidence lower bound, or ELBO.",
        r"B(\theta, \theta^{(i)}) \le L(\theta), \quad B(\theta^{(i)}, \theta^{(i)}) = L(\theta^{(i)})",
    ),
    "kl": Term(
        "Kullback–Leibler divergence, KL",
        "How far one distribution is from another: never negative, and zero only if they agree. "
        "The gap between L and B is the KL from the E-step's posterior, q, to the posterior at θ.",
        r"\mathrm{KL}(q \,\Vert\, p) = \sum_Z q(Z) \ln \frac{q(Z)}{p(Z)}",
    ),
    "convergence": Term(
        "Convergence",
        "A run stops, and counts as converged, when an iteration hardly changes the parameters or Q. "
        "Small steps can mean a plateau as well as a summit, and a summit need not be the highest.",
        r"\lVert \theta^{(i+1)} - \theta^{(i)} \rVert < \varepsilon_1 \;\text{ or }\; |\Delta Q| < \varepsilon_2",
    ),
    "start": Term(
        "Start",
        "The parameters from which EM begins. EM only climbs, so the start decides which summit it reaches.",
        r"\theta^{(0)}",
    ),
    "local_optimum": Term(
        "Local optimum",
        "Parameters that no small change improves, although distant ones may be much better. "
        "EM that has reached one is as a rule stuck there, so the remedy is to try many starts.",
    ),
    "stationary": Term(
        "Stationary point",
        "Parameters at which L has no slope in any direction: a summit, a valley's floor, or a saddle, which like a "
        "mountain pass rises one way and falls another. EM can come to rest at any of them.",
        r"\nabla L(\theta) = 0",
    ),
    "identifiability": Term(
        "Identifiability",
        "A model is identifiable if different parameters always give different distributions of the data, apart "
        "from renumbering the components. If it is not, no amount of data can choose between some of them.",
        r"p(\,\cdot \mid \theta) = p(\,\cdot \mid \theta') \;\Rightarrow\; \theta = \theta' \text{, up to order}",
    ),
    "bic": Term(
        "Bayesian information criterion, BIC",
        "A score for choosing between models of the same data. It charges for each of the p free parameters, "
        "and more so with more rows, N. Lower is better.",
        r"\mathrm{BIC} = -2L + p \ln N",
    ),
    "hidden_markov": Term(
        "Hidden Markov model, HMM",
        "A model for rows that come in order. Each step is in one of K hidden states, which depends on the state "
        "before it, and each state emits values from its own distribution. EM for it is called Baum-Welch.",
        r"p(X, Z) = \pi_{z_1} f_{z_1}(x_1) \prod_{t=2}^T a_{z_{t-1} z_t} \, f_{z_t}(x_t)",
    ),
    "transitions": Term(
        "Transition matrix",
        "The probability of each next state, given the present one. If its rows are all the same, "
        "order tells nothing and the model is a plain mixture.",
        r"a_{ij} = p(z_{t+1} = j \mid z_t = i)",
    ),
    "viterbi": Term(
        "Viterbi path",
        "The most probable sequence of states, taken as a whole. Picking the most probable state at each step "
        "instead gets at least as many right on average, but may join them into a path that cannot happen.",
        r"\hat Z = \arg\max_Z p(Z \mid X, \theta)",
    ),
    "stay": Term(
        "Expected stay",
        "The mean number of steps that a chain spends in a state each time it enters it.",
        r"1 / (1 - a_{ii})",
    ),
    "long_run": Term(
        "Long-run share",
        "The share of an endless sequence that a chain spends in each state: its stationary distribution. "
        "It is unique if every state can be reached from every other.",
        r"\delta_j = \sum_i \delta_i \, a_{ij}, \quad \sum_i \delta_i = 1",
    ),
}


def meaning(*keys: str) -> str:
    """Markdown for a control's help: these terms with their definitions."""
    return "\n\n".join(f"**{TERMS[key].name}.** {TERMS[key].meaning}" for key in keys)
