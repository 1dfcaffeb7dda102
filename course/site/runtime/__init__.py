"""The Python that runs a page's cells in the browser. It may import only NumPy and the standard library."""
