"""From differentiated IR to a plan: an order of ops, and when each value dies."""
