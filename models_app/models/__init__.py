from models_app.models.trained import Evaluation, TrainedModel

__all__ = ["Evaluation", "TrainedModel"]
