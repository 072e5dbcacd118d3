"""Made-up secrets and look-alikes, as templates that are filled in at run time."""
