"""Results for people: terminal tables, figures, the HTML page and exports."""
