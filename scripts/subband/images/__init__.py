"""From a file to the scan that a feature method sees."""
