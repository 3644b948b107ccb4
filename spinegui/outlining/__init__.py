"""Finding and outlining vertebral bodies with two small networks."""
