"""The capacity of a noisy channel: an untrusted search, and the proof of what it finds."""
