"""GT-CFR and sound self-play, for hidden information."""
