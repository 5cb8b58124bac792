"""The modules that add to `core.hooks`."""

import annotation.adjudication.hooks
import annotation.assignment.hooks
import annotation.backups.tasks
import annotation.cameras.hooks
import annotation.cameras.tasks
import annotation.codebook.rules
import annotation.codebook.table
import annotation.consent.tasks
import annotation.dataset.tasks
import annotation.demo.tasks
import annotation.exports.tasks
import annotation.imports.tasks
import annotation.linking.tasks
import annotation.partners.hooks
import annotation.playback.tasks
import annotation.recordings.tasks
import annotation.releases.tasks
import annotation.speech.hooks
import annotation.speech.tasks
import annotation.trials.hooks
import annotation.trials.tasks
import annotation.uploads.tasks
