from models_app.models.proof import Effort, LearningCurve
from models_app.models.speech import LipCheck, SpeechCount
from models_app.models.trained import Evaluation, TrainedModel

__all__ = ["Effort", "Evaluation", "LearningCurve", "LipCheck", "SpeechCount", "TrainedModel"]
