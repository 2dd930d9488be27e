"""Makes seeded, verifiable test methods. `cases.generate` is the entry point."""
