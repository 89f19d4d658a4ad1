# scrapyd-deploy builds its egg through this file.
from setuptools import setup

setup()
