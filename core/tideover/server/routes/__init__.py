"""The HTTP API. Once released, each route keeps working."""
