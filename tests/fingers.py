"""A real touch that moves, which Playwright lacks."""

MOVES = 10


def swipe(tab, target, by, across=0.5):
    """From a point so far across the target, by so many pixels to the right and down."""
    box, devtools = target.bounding_box(), tab.context.new_cdp_session(tab)
    x, y = box["x"] + across * box["width"], box["y"] + box["height"] / 2

    def touch(kind, *points):
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})

    touch("touchStart", {"x": x, "y": y})
    for move in range(1, MOVES + 1):
        touch("touchMove", {"x": x + by[0] * move / MOVES, "y": y + by[1] * move / MOVES})
    tab.wait_for_timeout(150)  # a finger that has come to rest does not fling the page
    touch("touchEnd")
