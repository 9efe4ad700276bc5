"""What Python users and the commands call. Import the public names from `ctxopt` itself."""
