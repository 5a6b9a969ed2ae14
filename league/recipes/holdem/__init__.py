"""Student of Games for no-limit hold'em."""
