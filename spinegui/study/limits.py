"""How far each measurement moves when nothing has changed. Only a difference beyond that is called a change."""

LIMITS = {
    "posterior_height": 0.132,
    "middle_height": 0.097,
    "anterior_height": 0.043,
    "depth": 0.059,
    "wedge_ratio": 0.138,
    "biconcavity_ratio": 0.109,
    "height_loss": 0.052,
    "superior_spur_length": 0.041,
    "superior_spur_ratio": 0.04,
    "superior_spur_angle": 6.8,
    "inferior_spur_length": 0.076,
    "inferior_spur_ratio": 0.083,
    "inferior_spur_angle": 17.3,
    "disc_posterior_height": 0.028,
    "disc_middle_height": 0.031,
    "disc_anterior_height": 0.032,
    "disc_height_ratio": 0.031,
    "disc_angle": 3.1,
    "slip_ratio": 0.039,
    "disc_spur_ratio": 0.022,
}
"""What 99 in 100 differences stay within when a real film is turned, rescaled and outlined again. A length's is a
share of the body's depth. `python -m benchmarks.study visits` prints this table."""
