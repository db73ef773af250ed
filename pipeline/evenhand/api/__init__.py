"""The public functions. Each imports what it needs when called, so that importing Evenhand is instant."""
