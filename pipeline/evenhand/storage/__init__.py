"""Where runs are kept, behind one interface."""
