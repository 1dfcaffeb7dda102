"""From results, people's marks and the policy to grades."""
