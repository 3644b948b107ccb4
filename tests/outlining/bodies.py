from spinegui.outlining.tally import overlaps


def bodies_on(detection, outlines):
    """The detected body at each outline."""
    table = overlaps(outlines, [body.outline for body in detection.bodies])
    assert (table.max(axis=1) > 0.85).all()
    return [detection.bodies[n] for n in table.argmax(axis=1)]


def searchable(detection):
    return [body.outline for body in detection.bodies if not body.reason]
