"""The default animal-health classifier: its examples and its fitting."""
