"""Record episodes as they are played, for pages and animations to play back."""
