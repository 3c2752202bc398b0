"""Everything a user can set, validated before anything starts."""
