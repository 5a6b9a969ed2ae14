"""Student of Games for Scotland Yard on a large map."""
