"""What a physical robot needs: the safety gate, and arrival without a position oracle."""
