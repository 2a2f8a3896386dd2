"""From a listing of a user's images to classes, splits and pixels."""
