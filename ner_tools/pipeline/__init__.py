"""From documents to rows. Extract and Geocode Entities share it."""
