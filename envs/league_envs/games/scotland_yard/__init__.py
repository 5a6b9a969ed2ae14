"""Scotland Yard: Mr X moves in secret, and shows only his ticket."""
