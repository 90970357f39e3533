"""Channels: given ones, optimal ones, and their frontiers."""
