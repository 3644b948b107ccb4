"""How far each measurement moves when nothing has changed. Only a difference beyond that is called a change."""

LIMITS = {
    "posterior_height": 0.162,
    "middle_height": 0.216,
    "anterior_height": 0.167,
    "depth": 0.064,
    "wedge_ratio": 0.198,
    "biconcavity_ratio": 0.194,
    "height_loss": 0.106,
    "superior_spur_length": 0.016,
    "superior_spur_ratio": 0.017,
    "superior_spur_angle": 7.1,
    "inferior_spur_length": 0.024,
    "inferior_spur_ratio": 0.028,
    "inferior_spur_angle": 8.7,
    "disc_posterior_height": 0.079,
    "disc_middle_height": 0.029,
    "disc_anterior_height": 0.033,
    "disc_height_ratio": 0.037,
    "disc_angle": 5.6,
    "slip_ratio": 0.103,
    "disc_spur_ratio": 0.012,
}
"""What 99 in 100 differences stay within when a real film is turned, rescaled and outlined again. A length's is a
share of the body's depth. `python -m benchmarks.study visits` prints this table."""
