"""Model packages: the .emd definition and the .dlpk archive."""
