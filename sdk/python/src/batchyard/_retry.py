"""When to send a request again."""

import random
import time

# A server that has never accepted a connection is most likely not running, so it gets only this long.
FIRST_CONTACT_SECONDS = 1.0

_FIRST_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 3.0


class Backoff:
    """Pauses between the tries of one request, and says when to give up."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Starts over. A transfer does so whenever it has got further, so that only a stall ends it."""
        self._failing_since: float | None = None
        self._pause = _FIRST_PAUSE_SECONDS

    def pause(self, patience: float, at_least: float = 0) -> bool:
        """Sleeps until the next try. Returns False at once if that is over `patience` after the first failure."""
        now = time.monotonic()
        if self._failing_since is None:
            self._failing_since = now
        # SystemRandom leaves alone the generator that a user's simulation may have seeded.
        pause = max(at_least, self._pause * random.SystemRandom().uniform(0.7, 1.3))
        if now - self._failing_since + pause > patience:
            return False
        time.sleep(pause)
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        return True
