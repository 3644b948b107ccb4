"""Telling whether two films, two bodies or two people are the same.

Films: `films` by their images, and `namesakes` where a name is all that they share.
Bodies: `places` on one image, `bodies` between an import and the collection, and `fingerprints` between collections.
People: `patients` within a collection, and `people` between collections.
"""
