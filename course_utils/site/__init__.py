"""The web edition: the lessons and the manual as a static site. docs/site.md describes it."""
