"""The spiders' arguments: their names, checks and meanings."""

from typing import Literal

Level = Literal["page", "host", "site"]
Method = Literal["flow", "flake", "exact"]
