"""The way back: an encrypted record of a run's edits, and how they are undone."""

from fairveil.vault.contents import VaultWriter, open_vault

__all__ = ["VaultWriter", "open_vault"]
