"""The records, books and puzzle files of each game. `registry.formats_of` picks its readers."""
