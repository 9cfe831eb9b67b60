"""The HTML page of `krein report`. It reads run folders, and holds no similarity formula."""
