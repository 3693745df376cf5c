"""Turns spray journals into amounts, checks against the product register, and estimates for each field."""
