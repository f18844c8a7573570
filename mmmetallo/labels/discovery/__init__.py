"""From a folder as a lab keeps it to its labelled fields: which file labels which image."""
