"""English text: where its sentences end, and which words are names."""
