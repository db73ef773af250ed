"""The comparison of group means, which reads every kind of suite that draws no conclusions of its own."""
