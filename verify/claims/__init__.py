"""What a claim is, and how it gets its verdict. Nothing here knows either paper."""
