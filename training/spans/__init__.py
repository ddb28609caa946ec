"""The default pointer network: its examples and its fitting."""
