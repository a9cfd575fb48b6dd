"""Fresh problems from templates, after Geva et al. 2020 (arXiv:2004.04487)."""
