"""Go under area scoring and positional superko, from 5×5 to 19×19."""
