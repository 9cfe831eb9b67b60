"""The programs that Krein is measured against. Each prints one JSON object as its last line."""
