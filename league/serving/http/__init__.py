"""The move-advice service and its web page."""
