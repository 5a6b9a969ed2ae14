"""Go from 5×5 to 19×19, under the usual rules for ko, suicide and scoring."""
