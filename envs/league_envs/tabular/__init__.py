"""Games as the exact solvers see them: histories, files, matrices and OpenSpiel."""
