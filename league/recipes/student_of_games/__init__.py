"""Student of Games: GT-CFR and its self-play, for hidden information."""
