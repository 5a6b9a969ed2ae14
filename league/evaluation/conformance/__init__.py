"""The checks that every game must pass, ours and users' alike."""
