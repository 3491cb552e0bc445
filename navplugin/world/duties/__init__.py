"""Standing orders, each of which is one `Order` that is carried out in many legs; and pauses."""
