"""From what the readers found to rows of the store: a plan that can be shown and changed, then one transaction."""
