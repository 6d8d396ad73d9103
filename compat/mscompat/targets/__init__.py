"""Install, start and query the things that cases run on."""
