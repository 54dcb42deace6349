"""Tables and layers: reading, field rules and safe writing. Only this imports fiona."""

# On Linux, fiona and osmium load the system's libexpat. If they come first and it is older than
# the one that a conda Python was built for, Python can no longer parse XML.
import pyexpat  # noqa: F401
