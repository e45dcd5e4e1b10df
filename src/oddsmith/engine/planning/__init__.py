"""From a question to a plan: drop what cannot matter, order the variables, and lay out the products."""
