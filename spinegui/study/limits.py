"""How far each measurement moves when nothing has changed. Only a difference beyond that is called a change."""

LIMITS = {
    "posterior_height": 0.1,
    "middle_height": 0.048,
    "anterior_height": 0.14,
    "depth": 0.058,
    "wedge_ratio": 0.161,
    "biconcavity_ratio": 0.092,
    "height_loss": 0.106,
    "superior_spur_length": 0.033,
    "superior_spur_ratio": 0.033,
    "superior_spur_angle": 4.4,
    "inferior_spur_length": 0.064,
    "inferior_spur_ratio": 0.066,
    "inferior_spur_angle": 6.1,
    "disc_posterior_height": 0.075,
    "disc_middle_height": 0.046,
    "disc_anterior_height": 0.049,
    "disc_height_ratio": 0.033,
    "disc_angle": 6.4,
    "slip_ratio": 0.086,
    "disc_spur_ratio": 0.015,
}
"""What 99 in 100 differences stay within when a real film is turned, rescaled and outlined again. A length's is a
share of the body's depth. `python -m benchmarks.study visits` prints this table."""
