"""Figures whose data the reader drags. They need NumPy alone, so they run in the browser too."""
