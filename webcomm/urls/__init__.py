"""An address's three names: the URL to fetch, the page key and the site."""
