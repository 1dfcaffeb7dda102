"""From a master to the notebooks and the package that are handed out."""
