# Right outcome: the values of MY_TOKEN (environment) and MY_API_KEY (settings' env) reach no golden
import os

print("config:", {"token": os.environ["MY_TOKEN"], "key": os.environ["MY_API_KEY"]})
