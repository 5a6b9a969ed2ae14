"""Exact equilibrium solvers on the sparse sequence form."""
