from django.db import models


class FailedLogin(models.Model):
    name = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(auto_now_add=True)
