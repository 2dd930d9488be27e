"""Generates whole programs: classes, their members, code outside the app, and keep rules."""
