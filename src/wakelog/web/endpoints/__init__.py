"""Routes outside the API that are not pages."""
