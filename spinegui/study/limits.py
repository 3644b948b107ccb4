"""How far each measurement moves when nothing has changed. Only a difference beyond that is called a change."""

LIMITS = {
    "posterior_height": 0.114,
    "middle_height": 0.103,
    "anterior_height": 0.121,
    "depth": 0.095,
    "wedge_ratio": 0.163,
    "biconcavity_ratio": 0.163,
    "height_loss": 0.077,
    "superior_spur_length": 0.02,
    "superior_spur_ratio": 0.019,
    "superior_spur_angle": 2.7,
    "inferior_spur_length": 0.028,
    "inferior_spur_ratio": 0.035,
    "inferior_spur_angle": 6.6,
    "disc_posterior_height": 0.089,
    "disc_middle_height": 0.051,
    "disc_anterior_height": 0.043,
    "disc_height_ratio": 0.047,
    "disc_angle": 5.6,
    "slip_ratio": 0.084,
    "disc_spur_ratio": 0.018,
}
"""What 99 in 100 differences stay within when a real film is turned, rescaled and outlined again. A length's is a
share of the body's depth. `python -m benchmarks.study visits` prints this table."""
