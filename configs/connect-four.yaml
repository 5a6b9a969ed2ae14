game: connect-four
