from django import template

from annotation.blinding import blinding

register = template.Library()
register.filter("works_on_speech", blinding.may_work_on_speech)
