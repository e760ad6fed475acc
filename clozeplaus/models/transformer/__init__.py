"""Pretrained transformers: checkpoints, devices, tokenization and forward passes."""
