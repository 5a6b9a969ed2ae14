"""What the exact solvers are told about Kuhn poker, Leduc and Liar's Dice."""
