"""The search bar, filters, histogram and event list that several pages include."""
