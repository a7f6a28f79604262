"""Words to pieces, pieces to windows and back, and the cache of frozen vectors."""
