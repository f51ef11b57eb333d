"""The search language: its grammar, its terms and its meaning."""
