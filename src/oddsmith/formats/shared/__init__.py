"""What several of the formats of other tools have in common, for reading and for writing."""
