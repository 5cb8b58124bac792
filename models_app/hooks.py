"""The modules that add to `core.hooks`."""

import models_app.evaluation.tasks
import models_app.prefill.explanations
import models_app.prefill.probabilities
import models_app.prefill.tasks
import models_app.speech_activity.tasks
import models_app.training.hooks
import models_app.training.tasks
import models_app.work_saved.tasks
