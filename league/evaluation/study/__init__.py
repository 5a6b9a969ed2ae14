"""A diversity study: what is measured of each run, and what the runs of all arms say together."""
