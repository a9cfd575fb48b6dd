"""Beyond the final answer: arithmetic slips, and reward models against labels. Pure functions."""
