# One Snakemake at a time for each run. Snakemake's own lock is a file that outlives a killed run,
# so the default profile turns it off. The system releases this one when its last holder ends.

import fcntl
import os
import shlex


def lock_run():
    path = Path(DERIVED, "lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        stop(
            f"The run {CONFIG.run} is still at work, in another Snakemake or in a job that outlived "
            "one. Wait for it to end, or give this run another name (--config run=NAME)."
        )
    except OSError as error:
        stop(f"Cannot lock {path}: {error.strerror}. Add --no-hooks to run without the lock.")
    # Each job shares the lock, since it goes on writing if Snakemake alone is killed.
    fcntl.flock(lock, fcntl.LOCK_SH)
    share = shlex.join([sys.executable, "-S", "-c", "import fcntl; fcntl.flock(9, fcntl.LOCK_SH)"])
    shell.prefix(f"set -euo pipefail; exec 9<{path}; {share}; ")


onstart:
    lock_run()
