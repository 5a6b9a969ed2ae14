"""`study`: training arms at equal cost, measuring every run, and writing the report."""
