"""Results as people read them: the HTML page, its pictures and plots, CSV tables, the terminal."""
