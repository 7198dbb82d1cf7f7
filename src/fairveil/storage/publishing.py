from fairveil.storage.folders import MARKER, publish, retract

__all__ = ["MARKER", "publish", "retract"]
