"""Each paper's tables, figures and notes. Apart from its claims, so that editing them retrains nothing."""
