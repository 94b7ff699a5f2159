"""Searching the parameters of a fixed robot, of any kind: by default its gait."""
