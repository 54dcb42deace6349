"""Tables and layers: reading, field rules and safe writing. Only this imports fiona."""
