"""From grades to the files that people and learning systems read."""
