"""How far each measurement moves when nothing has changed. Only a difference beyond that is called a change."""

LIMITS = {
    "posterior_height": 0.157,
    "middle_height": 0.216,
    "anterior_height": 0.174,
    "depth": 0.068,
    "wedge_ratio": 0.214,
    "biconcavity_ratio": 0.203,
    "height_loss": 0.118,
    "superior_spur_length": 0.017,
    "superior_spur_ratio": 0.018,
    "superior_spur_angle": 5.0,
    "inferior_spur_length": 0.025,
    "inferior_spur_ratio": 0.027,
    "inferior_spur_angle": 8.9,
    "disc_posterior_height": 0.082,
    "disc_middle_height": 0.033,
    "disc_anterior_height": 0.035,
    "disc_height_ratio": 0.038,
    "disc_angle": 6.1,
    "slip_ratio": 0.101,
    "disc_spur_ratio": 0.014,
}
"""What 99 in 100 differences stay within when a real film is turned, rescaled and outlined again. A length's is a
share of the body's depth. `python -m benchmarks.study visits` prints this table."""
