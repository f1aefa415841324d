"""Which images belong to one person: copies, ids, and look-alikes."""
