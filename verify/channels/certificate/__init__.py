"""Certificates, and their check. Nothing here imports a solver."""
