"""Ray actors round the plain training objects."""
