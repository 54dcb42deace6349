"""ArcGIS Pro and QGIS. Imports only the standard library, the declarations and its host."""
