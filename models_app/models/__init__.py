from models_app.models.speech_activity import LipCheck, SpeechCount
from models_app.models.trained import Evaluation, TrainedModel
from models_app.models.work_saved import Effort, LearningCurve

__all__ = ["Effort", "Evaluation", "LearningCurve", "LipCheck", "SpeechCount", "TrainedModel"]
