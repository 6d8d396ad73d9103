# Right verdict, with --pythonpath .: changed (the second release reads the first one's cache)
from proj.engine import cached

print(cached())
