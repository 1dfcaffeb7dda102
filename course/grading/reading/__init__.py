"""From a download and a roster to each student's notebook."""
