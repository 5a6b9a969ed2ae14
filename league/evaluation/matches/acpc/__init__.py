"""A client of the Annual Computer Poker Competition's protocol, version 2.0.0."""
