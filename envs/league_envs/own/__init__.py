"""Users' own games: plain-Python rules, and finding, trusting and shipping their code."""
