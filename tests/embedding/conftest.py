from tests.embedding.tiny_model import model, tiny_model_folder  # noqa: F401
