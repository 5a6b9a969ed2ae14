"""Growing-tree CFR and continual re-solving, after Schmid et al., Student of Games (2023).

Two kinds of value appear throughout. A `cfv` is counterfactual: it is summed over the opposing
reach. An expected value, in `evs`, is a cfv divided by the compatible opposing reach: the payoff
that a player expects when it holds that private state. Both are [..., 2, H], each player's from its
own side.
"""
