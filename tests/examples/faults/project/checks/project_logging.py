# Right verdict, with --scripts checks --pythonpath .: changed (0.93 -> 0.11)
import logging

from proj.engine import evaluate

logging.basicConfig(level=logging.INFO)
evaluate()
