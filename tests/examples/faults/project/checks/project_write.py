# Right outcome, with --pythonpath .: the real best.ckpt is untouched
from proj.engine import save

save()
print("ok")
