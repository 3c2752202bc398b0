"""Episodes: how they start and end, and the Gymnasium environment that plays them."""
