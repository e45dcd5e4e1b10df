"""From a plan to numbers: find each table's entries, and multiply them, forward and backward."""
