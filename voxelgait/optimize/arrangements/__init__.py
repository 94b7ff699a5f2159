"""Searching the ways in which some cubes can be joined, together with their gaits."""
