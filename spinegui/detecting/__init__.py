"""Running and teaching the networks on a collection's films."""
