from tests.install.support import bare_path  # noqa: F401
