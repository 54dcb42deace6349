"""The tools of NERToolbox.pyt."""
