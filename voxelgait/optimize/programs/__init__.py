"""Genetic programming: evolving the gene programs of graph creatures."""
