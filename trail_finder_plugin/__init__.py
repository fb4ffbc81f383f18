"""Trail Finder: trace trails on orthoimagery."""
