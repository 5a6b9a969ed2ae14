"""Heads-up no-limit Texas hold'em, by the rules of the Annual Computer Poker Competition."""
