"""Every speed figure, as a ratio to a peer timed in the same run. See docs/benchmarks.md.

python benchmarks/speed.py [GROUP ...]
"""

import sys

import command_speed
import core_speed
import page_speed
import predict_speed
import shape_speed
import study_speed

GROUPS = {
    "core": core_speed.run,
    "link": core_speed.log_link,
    "study": study_speed.run,
    "render": command_speed.renders,
    "page": page_speed.run,
    "large": command_speed.large_tables,
    "predict": predict_speed.pricing,
    "formats": predict_speed.formats,
    "rerun": predict_speed.rerun,
    "shapes": shape_speed.run,
    "start": command_speed.start_up,
}

if __name__ == "__main__":
    print("| Work | Ours | Against | Theirs | Result | Target |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or GROUPS:
        GROUPS[name]()
