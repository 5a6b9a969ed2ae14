"""The league: its members' roles, the diversity reward, matchmakers and the payoff table."""
