"""Lesson 17's project: writing it out, serving it and judging its milestones."""
