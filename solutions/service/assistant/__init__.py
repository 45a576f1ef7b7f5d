"""A support assistant that remembers its customers. `app.create_app` is the way in."""
