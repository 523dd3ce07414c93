"""What every benchmark needs: processes, databases, laisee, load, and the table of results."""
