"""Training and teaching the networks. It needs PyTorch, which the extra `teach` installs."""
