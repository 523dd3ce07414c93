"""The benchmark of the routes behind the console's lists and charts."""
