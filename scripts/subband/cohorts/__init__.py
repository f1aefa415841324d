"""From a folder or a sample sheet to a checked cohort."""
