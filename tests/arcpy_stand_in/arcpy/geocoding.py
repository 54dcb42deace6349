from .data import SpatialReference
from .stand_in import session


class Locator:
    def __init__(self, path):
        self._candidates = session.locators[path]
        self.spatialReference = SpatialReference(3857)

    def geocode(self, address, forStorage, maxResults=None):
        assert forStorage is True
        return self._candidates.get(address, [])[:maxResults]
